// Calls a server's `echo` tool with the official TypeScript client, which starts with a handshake.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "conformance", version: "1.0.0" });
await client.connect(new StdioClientTransport({ command, args }));
const [{ name }] = (await client.listTools()).tools;
const { content } = await client.callTool({ name, arguments: { text: "hi" } });
console.log(name, content[0].text);
await client.close();
