// Each option that joke cannot honour throws an error that names it.
const child = require("node:child_process");
const crypto = require("node:crypto");
const vm = require("node:vm");
const { Worker } = require("node:worker_threads");
const zlib = require("node:zlib");

const { Z_RLE, BROTLI_PARAM_NDIRECT } = zlib.constants;
const cases = {
  outputLength: () => crypto.createHash("sha256", { outputLength: 4 }),
  morse: () => crypto.createHash("sha256").digest("morse"),
  createCipheriv: () => crypto.createCipheriv(),
  breakOnSigint: () => vm.runInThisContext("", { breakOnSigint: true }),
  codeGeneration: () => vm.createContext({}, { codeGeneration: { strings: false } }),
  microtaskMode: () => vm.runInNewContext("", {}, { microtaskMode: "afterEvaluate" }),
  "--prof": () => new Worker("", { eval: true, execArgv: ["--prof"] }),
  strategy: () => zlib.createDeflate().params(1, Z_RLE),
  NDIRECT: () => zlib.createBrotliCompress({ params: { [BROTLI_PARAM_NDIRECT]: 4 } }),
  zstdCompressSync: () => zlib.zstdCompressSync(""),
  sendHandle: () => child.spawn("true", { stdio: [0, 1, 2, "ipc"] }).send("", {}),
  initgroups: () => process.initgroups("root", 0),
};
for (const [name, run] of Object.entries(cases)) {
  try {
    run();
    console.log(name, "was accepted");
  } catch (error) {
    console.log(name, error.message.includes(name) ? "is refused by name" : error.message);
  }
}
