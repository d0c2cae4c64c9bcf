// Completes a journal entry with an official TypeScript client, and prints what came of it.
// Usage: node client.mjs sdk|client COMMAND...
import { Client as Client2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Transport2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/stdio.js";

const [name, command = "", ...args] = process.argv.slice(2);
const info = { name: "conformance", version: "1.0.0" };

async function connect() {
  if (name === "sdk") {
    const client = new Client1(info);
    await client.connect(new Transport1({ command, args }));
    return client;
  }
  const client = new Client2(info);
  await client.connect(new Transport2({ command, args }));
  return client;
}

const client = await connect();
await client.listPrompts();
for (const [prompt, argument, value] of /** @type {const} */ ([
  ["reflect", "entry", "lisb"],
  ["summarize", "tag", "f"],
])) {
  const answer = await client
    .complete({ ref: { type: "ref/prompt", name: prompt }, argument: { name: argument, value } })
    .then(
      ({ completion }) => completion.values.join(" "),
      (error) => (/expected string/i.test(error.message) ? "rejected" : Promise.reject(error)),
    );
  console.log(answer);
}
await client.close();
