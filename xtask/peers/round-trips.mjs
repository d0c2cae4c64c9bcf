// Times a tool call of the official TypeScript client at two URLs, and prints each median in
// microseconds. The URLs take turns, so that a change of load affects both alike.
// Usage: node round-trips.mjs URL URL
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const WARM_UP = 500;
const ROUNDS = 1500;

const targets = [];
for (const url of process.argv.slice(2)) {
  const client = new Client({ name: "bench", version: "1.0.0" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  targets.push({ client, samples: /** @type {number[]} */ ([]) });
}
for (let round = -WARM_UP; round < ROUNDS; round++) {
  for (const { client, samples } of targets) {
    const start = performance.now();
    await client.callTool({ name: "echo", arguments: { message: "hello" } });
    if (round >= 0) samples.push((performance.now() - start) * 1000);
  }
}
for (const { client, samples } of targets) {
  console.log(samples.sort((a, b) => a - b)[ROUNDS / 2]);
  await client.close();
}
