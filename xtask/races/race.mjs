// Reads a conversation of revision 2025-11-25 from a file. Prints one JSON line for each kind of
// work, with the nanoseconds of CPU time per message in each round: ours, and the official SDK's.
import { readFileSync } from "node:fs";
import * as sdk from "@modelcontextprotocol/core";
import { decodeMessage, response } from "./mcp/rpc.js";
import { methods } from "./mcp/schemas.js";

const WARM_UP_ROUNDS = 3;
const ROUNDS = 11;

const sdkSchemas = {
  "completion/complete": [sdk.CompleteRequestSchema, sdk.CompleteResultSchema],
  "resources/read": [
    sdk.ReadResourceRequestSchema,
    sdk.ReadResourceResultSchema,
  ],
  "tools/call": [sdk.CallToolRequestSchema, sdk.CallToolResultSchema],
  "tools/list": [sdk.ListToolsRequestSchema, sdk.ListToolsResultSchema],
};

const works = new Map();

function add(work, ours, theirs) {
  if (!works.has(work)) works.set(work, []);
  works.get(work).push([ours, theirs]);
}

const sdkDecode = (line) => sdk.JSONRPCMessageSchema.parse(JSON.parse(line));

// Both sides encode with JSON.stringify, so those rows include the check before sending.
function addRequest(line, ours, theirs) {
  add(
    "decode requests",
    () => decodeMessage("client", line),
    () => theirs.parse(sdkDecode(line)),
  );
  const request = JSON.parse(line);
  add(
    "check and encode requests",
    () => JSON.stringify(ours.parse(request)),
    () => {
      // The SDK's request schemas leave out the envelope.
      const { jsonrpc, id } = sdk.JSONRPCRequestSchema.parse(request);
      const { method, params } = theirs.parse(request);
      return JSON.stringify({ jsonrpc, id, method, params });
    },
  );
  const [ourParams, theirParams] = [ours.shape.params, theirs.shape.params];
  add(
    "check parsed params",
    () => ourParams.parse(request.params),
    () => theirParams.parse(request.params),
  );
}

function addResponse(line, ours, theirs) {
  add(
    "decode responses",
    () => ours.parse(decodeMessage("server", line).result),
    () => theirs.parse(sdkDecode(line).result),
  );
  const { jsonrpc, id, result } = JSON.parse(line);
  add(
    "check and encode responses",
    () => JSON.stringify(response(id, ours.parse(result))),
    () => JSON.stringify({ jsonrpc, id, result: theirs.parse(result) }),
  );
  add(
    "check parsed results",
    () => ours.parse(result),
    () => theirs.parse(result),
  );
}

function measure(jobs, side) {
  const start = process.cpuUsage();
  for (const job of jobs) globalThis.sink = job[side]();
  const { user, system } = process.cpuUsage(start);
  return ((user + system) * 1000) / jobs.length;
}

const lines = readFileSync(process.argv[2], "utf8").trimEnd().split("\n");
lines.forEach((line, at) => {
  const { method } = JSON.parse(line);
  if (!(method in sdkSchemas)) return;
  addRequest(line, methods[method].message, sdkSchemas[method][0]);
  addResponse(lines[at + 1], methods[method].result, sdkSchemas[method][1]);
});
for (let round = 0; round < WARM_UP_ROUNDS; round++) {
  for (const jobs of works.values())
    for (const side of [0, 1]) measure(jobs, side);
}
for (const [work, jobs] of works) {
  const times = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    for (const side of [0, 1]) times[side].push(measure(jobs, side));
  }
  console.log(JSON.stringify([work, times]));
}
