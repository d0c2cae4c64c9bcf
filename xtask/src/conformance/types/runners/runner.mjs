// Answers the questions in the file named by the first argument.
import { readFileSync } from "node:fs";

const modules = new Map();
const answers = [];
for (const line of readFileSync(process.argv[2], "utf8").trim().split("\n")) {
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
