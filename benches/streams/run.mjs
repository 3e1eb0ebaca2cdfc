// Sends a file through one kind of stream, and prints the CPU time and the peak memory that it took.
//
//     run.mjs lines|events|gzip|child FILE
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream, createWriteStream } from "node:fs";
import { devNull } from "node:os";
import { createInterface } from "node:readline";
import { Transform } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";

const [kind, path] = process.argv.slice(2);
const input = createReadStream(path);
let count = 0;

const KINDS = {
  async lines() {
    for await (const line of createInterface({ input })) count += line.length;
  },
  async events() {
    await once(createInterface({ input }).on("line", (line) => (count += line.length)), "close");
  },
  async gzip() {
    const transform = (chunk, _, done) => done(null, chunk.toString().toUpperCase());
    await pipeline(input, new Transform({ transform }), createGzip(), createGunzip(), createWriteStream(devNull));
    count = input.bytesRead;
  },
  async child() {
    const child = spawn("cat");
    input.pipe(child.stdin);
    for await (const chunk of child.stdout) count += chunk.length;
  },
};

await KINDS[kind]();
const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
console.log(`${kind}: ${count} in ${((userCPUTime + systemCPUTime) / 1e6).toFixed(2)} s, ${maxRSS >> 10} MiB`);
