// What the corpus cannot show: that the types narrow, and agree with the schemas.
import * as z from "zod";
import type * as t from "./draft/index.js";
import * as s from "./draft/schemas.js";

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
