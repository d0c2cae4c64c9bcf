// Checks the official TypeScript SDK's schemas:
//   mcplumb vectors 2025-11-25 -- node runner.mjs
import { createInterface } from "node:readline";
import * as schemas from "@modelcontextprotocol/sdk/types.js";

function answer({ type, json }) {
  const schema = schemas[`${type}Schema`];
  if (!schema?.safeParse) return { skip: true };
  const value = JSON.parse(json);
  // The SDK's requests and notifications leave the JSON-RPC envelope to its transport.
  const isMessage = /^(?!JSONRPC).*(Request|Notification)$/.test(type);
  let envelope = {};
  if (isMessage) {
    const kind = type.endsWith("Request") ? "Request" : "Notification";
    const { data, error } = schemas[`JSONRPC${kind}Schema`].safeParse(value);
    if (error) return { error: error.issues[0].message };
    envelope = { jsonrpc: data.jsonrpc, id: data.id };
  }
  const { data, error } = schema.safeParse(value);
  if (error) return { error: error.issues[0].message };
  return { json: JSON.stringify(isMessage ? { ...envelope, ...data } : data) };
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(answer(JSON.parse(line))));
}
