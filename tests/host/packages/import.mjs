// What `import` finds, and what it refuses.
import "./setup.mjs";
import legacy, { one, second, three } from "legacy";
import * as transpiled from "transpiled";
import dual from "dual";
import detected from "#detected";
import data from "app/data" with { type: "json" };
import { double } from "./typed.ts";
import { createRequire } from "node:module";
import { nextTick } from "process";

console.log(order, legacy, one, second, three);
console.log(transpiled);
console.log(dual, detected, data, double({ size: 4 }), typeof require);
console.log(createRequire(import.meta.url)("legacy") === legacy, nextTick === process.nextTick);
console.log(Object.keys(import.meta), import.meta.main, import.meta.resolve("./import.mjs") === import.meta.url);
console.log(import.meta.filename.slice(import.meta.dirname.length + 1), import.meta.resolve("fs"));

const [plain, again] = [await import("./detected.js"), await import("./detected.js?again")];
console.log(plain.increment === again.increment);
for (const name of ["missing", "./detected", "./node_modules", "./data.json", "dual/main.mjs", "ftp:x"]) {
  await import(name).catch((error) => console.log(name, error.code));
}
