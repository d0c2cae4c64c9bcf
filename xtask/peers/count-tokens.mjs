// Prints the number of o200k tokens in each line of a file.
//
// Usage: node count-tokens.mjs FILE

import { readFileSync } from "node:fs";
import { encode } from "gpt-tokenizer/encoding/o200k_base";

for (const line of readFileSync(process.argv[2], "utf8").split("\n")) {
  console.log(encode(line).length);
}
