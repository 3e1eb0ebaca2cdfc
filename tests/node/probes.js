// What tools ask of their host beside the main modules. Runs in an empty directory.
const check = require("./check.cjs");
const assert = require("node:assert");
const buffer = require("node:buffer");
const child = require("node:child_process");
const crypto = require("node:crypto");
const channels = require("node:diagnostics_channel");
const { EventEmitter, once } = require("node:events");
const fs = require("node:fs");
const util = require("node:util");
const v8 = require("node:v8");
const vm = require("node:vm");
const { SHARE_ENV, Worker } = require("node:worker_threads");
const zlib = require("node:zlib");

const run = (...words) => child.execFileSync(process.execPath, ["--no-warnings", ...words], { encoding: "utf8" }).trim();
const messageOf = (action) => Promise.try(action).catch((error) => error.message);

check({
  "v8.serialize": () => v8.deserialize(v8.serialize(new Map([[1n, Buffer.from("a")]]))),
  "the heap's limit": () => v8.getHeapStatistics().heap_size_limit > v8.getHeapStatistics().used_heap_size,
  "gc by a flag": () => (v8.setFlagsFromString("--expose-gc"), vm.runInNewContext("gc")()),
  "coverage that nothing asked for": () => v8.takeCoverage(),
  "the inspector's address": () => require("node:inspector").url(),
  "a secret key": () => {
    const key = crypto.createSecretKey("6b6579", "hex");
    return [key.type, key.symmetricKeySize, key.export(), util.types.isKeyObject(key), crypto.createHmac("md5", key).digest("hex")];
  },
  hkdf: () => Buffer.from(crypto.hkdfSync("sha1", "key", "salt", "info", 45)).toString("hex"),
  transcode: () => buffer.transcode(Buffer.from("é€"), "utf8", "latin1"),
  "system errors": () => [util.getSystemErrorName(-11), util.getSystemErrorMessage(-17), util.getSystemErrorMap().get(-2)],
  "active resources": () => {
    using _timer = setTimeout(() => {}, 1000);
    return process.getActiveResourcesInfo().filter((kind) => kind === "Timeout");
  },
  "the main module": () => process.mainModule === module,
  "path follows process.cwd": () => {
    const { cwd } = process;
    process.cwd = () => "/elsewhere";
    const resolved = require("node:path").resolve("a");
    process.cwd = cwd;
    return resolved;
  },
  "the report": () => [process.report.getReport().header.processId === process.pid, process.report.getReport().sharedObjects.length > 0],
  utilization: () => new Promise(setImmediate).then(() => performance.eventLoopUtilization({ idle: 3, active: 2 }, { idle: 0, active: 1 })),
  "spawn has no maxBuffer": () => once(child.spawn("true", { maxBuffer: [] }), "exit"),
  "children are announced": async () => {
    const { promise, resolve } = Promise.withResolvers();
    channels.subscribe("child_process", resolve);
    return child.spawn("true") === (await promise).process;
  },
  "a shared environment": async () => {
    const code = "require('worker_threads').parentPort.once('message', () => process.env.ANSWER = process.env.ASKED + '!')";
    const worker = new Worker(code, { eval: true, env: SHARE_ENV });
    process.env.ASKED = "why";
    worker.postMessage(0);
    await once(worker, "exit");
    return process.env.ANSWER;
  },
  "zlib's handle": () => {
    const [engine, input, output] = [new zlib.Inflate(), zlib.deflateSync("abcdef"), Buffer.alloc(6)];
    let left = input.length;
    for (const offset of [0, 3]) {
      const result = engine._handle.writeSync(zlib.constants.Z_FINISH, input, input.length - left, left, output, offset, 3);
      left = result?.[0] ?? engine._writeState[1];
    }
    return `${output}`;
  },
  "a failed promise of fs knows its caller": async function caller() {
    try {
      return await fs.promises.stat("none");
    } catch (error) {
      return error.stack.includes("caller");
    }
  },
  "a diff of errors has no frames": () => messageOf(() => assert.deepStrictEqual(new Error("a"), new Error("b"))),
  "a stack starts outside the builtin that it hides": function caller() {
    const topOf = (error) => /at (\S+)/.exec(error.stack)[1];
    const record = {};
    [0].forEach(() => Error.captureStackTrace(record, Array.prototype.forEach));
    try {
      return assert.strictEqual(1, 2);
    } catch (error) {
      return [topOf(record), topOf(error)];
    }
  },
  "loosely equal floats": () => assert.deepEqual(Float32Array.of(0), Float32Array.of(-0)),
  "--conditions": () => {
    fs.writeFileSync("package.json", '{ "imports": { "#a": { "mine": "./mine.js", "default": "./none.js" } } }');
    fs.writeFileSync("mine.js", "module.exports = require('path').basename(__filename)");
    return run("-C", "mine", "-p", "require('#a')");
  },
  "--preserve-symlinks": () => (fs.symlinkSync("mine.js", "link.js"), run("--preserve-symlinks", "--print", "--eval", "require('./link.js')")),
  "--expose-gc, --title, --stack-trace-limit": () => run("--expose-gc", "--title=t", "--stack-trace-limit=3", "-p", "[gc(), process.title, Error.stackTraceLimit]"),
  "module.register": () => {
    const hooks = `let suffix;
      export const initialize = (data) => { suffix = data };
      export const resolve = async (name, context, next) => name === "alias" ? next("./note.txt") : next(name);
      export async function load(url, context, next) {
        if (!url.endsWith(".txt")) return next(url);
        const { source } = await next(url, { format: "module" });
        return { format: "module", source: "export default " + JSON.stringify(source + suffix), shortCircuit: true };
      }`;
    fs.writeFileSync("hooks.mjs", hooks);
    fs.writeFileSync("note.txt", "noted");
    const program = `require("module").register("./hooks.mjs", url.pathToFileURL("./"), { data: "!" });
      import("alias").then(console.log).then(() => import("./none.mjs")).catch((error) => console.log(error.code))`;
    return run("-e", program);
  },
  "a domain hears of what is thrown later, and of its emitters": async () => {
    const domain = require("node:domain").create();
    const heard = [];
    const { promise, resolve } = Promise.withResolvers();
    domain.on("error", (error) => heard.push([error.message, error.domainThrown]) === 2 && resolve(heard));
    domain.run(() => setImmediate(() => assert.fail("later")));
    domain.run(() => new EventEmitter()).emit("error", new Error("emitted"));
    return promise;
  },
});
