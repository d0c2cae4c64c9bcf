// What the corpus cannot show: that the types narrow, and agree with the schemas.
import { readFileSync } from "node:fs";
import * as z from "zod";
import * as constraints from "./constraints/checks.js";
import type * as t from "./draft/index.js";
import * as s from "./draft/schemas.js";
import { checkStrict } from "./lenient/checks.js";
import type * as l from "./lenient/index.js";
import * as rpc from "./lenient/rpc.js";
import { ListToolsResultSchema } from "./lenient/schemas.js";
import { tools } from "./tools/schemas.js";

function check(holds: boolean, claim: string): void {
  if (!holds) throw new Error(`not so: ${claim}`);
}

const text: t.WithExtra<t.TextContent> = { type: "text", text: "hi", x: 1 };
const input: z.input<typeof s.ContentBlockSchema> = text;
const block: t.ContentBlock = s.ContentBlockSchema.parse(input);
check(block.type === "text" && block.text.length === 2, "the tag narrows");

// @ts-expect-error: an image has no text.
export const image: t.ContentBlock = { type: "image", text: "hi" };
// @ts-expect-error: the key is misspelt.
export const hints: t.ToolAnnotations = { readonlyHint: true };
// @ts-expect-error: `Omit` leaves the other keys required.
export const rest: Omit<t.Tool, "inputSchema"> = {};
export const meta: t.ResultMetaObject = { "example.com/trace": 1 };
export const widened = (result: t.CallToolResult): t.Result => result;
export const textOf = (contents: t.ReadResourceResultContent): string =>
  "text" in contents ? contents.text : contents.blob;
// @ts-expect-error: a completion value is closed.
export const value: t.CompletionValue = { value: "a", title: "A", label: "A" };

type Answer = t.Methods["completion/complete"]["result"];
const answer: Answer = s.methods["completion/complete"].result.parse({
  resultType: "complete",
  completion: { values: [], total: undefined },
});
check(answer.completion.total === undefined, "undefined counts as absent");

const extended = s.TextContentSchema.extend({ rank: z.int() });
const hostile = '{"type":"text","text":"","rank":1,"__proto__":{"admin":true}}';
const parsed = await extended.parseAsync(JSON.parse(hostile));
check(parsed.rank === 1 && Object.hasOwn(parsed, "__proto__"), "keys survive");
check(!("admin" in parsed), "the prototype is untouched");

const exported = z.toJSONSchema(s.CallToolResultSchema);
check(exported.required?.includes("content") === true, "zod reads the shape");

for (const row of readFileSync("messages.jsonl", "utf8").trim().split("\n")) {
  const { from, line, kind, answer } = JSON.parse(row);
  let found: unknown[];
  try {
    found = [rpc.decodeMessage(from, line).kind, null];
  } catch (error) {
    if (!(error instanceof rpc.DecodeError)) throw error;
    const sent = error.response();
    const name = error.constructor.name.toLowerCase();
    found = [name, sent ? [sent.id ?? null, sent.error.code] : null];
  }
  const wanted = JSON.stringify([kind.toLowerCase(), answer]);
  check(JSON.stringify(found) === wanted, `${line} gives ${wanted}`);
}

export function toolName(message: rpc.Message<"client">): string | undefined {
  if (message.kind !== "request") return undefined;
  const { request } = message;
  return request.method === "tools/call" ? request.params.name : undefined;
}

export const shown = (block: l.ContentBlock): string =>
  block.type === "text" ? block.text : block.type;

const sent = rpc.response<t.CallToolResult>(1, { content: [] });
check(sent.result.resultType === "complete", "a response has a resultType");

const page = ListToolsResultSchema.parse({ tools: [], nextCursor: null });
check(rpc.resultTypeOf(page) === "complete", "an absent type is complete");
const violation = checkStrict("ListToolsResult", page);
check(violation?.path[0] === "nextCursor", "null is not strict");
check(!checkStrict("ListToolsResult", { tools: [] }), "a valid page is strict");

const fork = JSON.parse(
  '{"next":'.repeat(200) + '{"value":1}' + ',"value":"a"}'.repeat(200),
);
check(!constraints.references()(fork, "Fork"), "references nest quickly");

for (const id of [1.5, 2 ** 53, null]) {
  check(!s.RequestIdSchema.safeParse(id).success, `${id} is not an id`);
}
const positive = s.RequestIdSchema.refine((id) => id !== 0);
check(!positive.safeParse(0).success, "a refinement sees an integer");

const { days } = tools.get_forecast.arguments.parse({ place: { city: "a" } });
check(days === undefined, "a tool's arguments are typed");
const described = JSON.stringify(z.toJSONSchema(tools.get_forecast.arguments));
check(described.includes('"minLength":1'), "zod reads a constraint");
