// Writes about 200 MB of log lines to the file that the argument names.
import { closeSync, openSync, writeSync } from "node:fs";

const file = openSync(process.argv[2], "w");
const line = (id) => `${id},user${(id * 7919) % 100003},GET /items/${id % 977} ${"x".repeat(id % 40)} ok\n`;
for (let size = 0, id = 0; size < 200e6; ) {
  size += writeSync(file, Array.from({ length: 10_000 }, () => line(id++)).join(""));
}
closeSync(file);
