// Writes OUTDIR/NAME-small.js and NAME-large.js for each case, and what Node prints for them.
// A case takes a size, prepares its input and returns a round: a function that gives a number.
// rounds.json says how many rounds, small and large, take QuickJS about 0.15 s.
// Usage: node build.mjs OUTDIR
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import * as helpers from "./helpers.js";

const SIZES = { small: 10, large: 10000 };
// An optimising compiler gets through those rounds in less time than it takes to warm up.
const REPEATS = 10;

async function run(round, count) {
  let checksum = 0;
  for (let i = 0; i < count; i++) {
    let result = round();
    if (typeof result !== "number") result = await result;
    checksum = (checksum * 31 + result) % 1000000007;
  }
  console.log(String(checksum));
}

const out = process.argv[2];
if (!out) {
  console.error("usage: node build.mjs OUTDIR");
  process.exit(2);
}
mkdirSync(out, { recursive: true });
const rounds = JSON.parse(readFileSync(join(import.meta.dirname, "rounds.json"), "utf8"));

for (const file of readdirSync(join(import.meta.dirname, "cases"))) {
  for (const [name, prepare] of Object.entries(await import(`./cases/${file}`))) {
    for (const [index, [label, size]] of Object.entries(SIZES).entries()) {
      const start = `run(${name}(${size}), ${rounds[name][index] * REPEATS});\n`;
      const script = ['"use strict";', ...Object.values(helpers), prepare, run, start].join("\n\n");
      const printed = await new Promise((log) => runInNewContext(script, { console: { log } }));
      writeFileSync(join(out, `${name}-${label}.js`), script);
      writeFileSync(join(out, `${name}-${label}.txt`), `${printed}\n`);
    }
  }
}
