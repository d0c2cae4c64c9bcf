// Answers the questions on standard input.
import { text } from "node:stream/consumers";

const modules = new Map();
const answers = [];
for (const line of (await text(process.stdin)).trim().split("\n")) {
  const { schema, type, json } = JSON.parse(line);
  if (!modules.has(schema)) {
    modules.set(schema, await import(`./${schema}/schemas.js`));
  }
  const parser = modules.get(schema)[`${type}Schema`];
  const { data, error } = parser.safeParse(JSON.parse(json));
  const faults = error?.issues.map((it) => `${it.path}: ${it.message}`);
  answers.push(error ? { error: `${faults}` } : { json: JSON.stringify(data) });
}
console.log(answers.map((answer) => JSON.stringify(answer)).join("\n"));
