const show = require("./show.cjs"), steps = require("./steps.cjs");
const assert = require("node:assert"), util = require("node:util"), url = require("node:url");
const querystring = require("node:querystring"), { win32, matchesGlob } = require("node:path");
const { AsyncLocalStorage, AsyncResource } = require("node:async_hooks");
const channels = require("node:diagnostics_channel"), timers = require("node:timers/promises");

const options = { all: { type: "boolean", short: "a" }, name: { type: "string", short: "n", multiple: true }, size: { type: "string", default: "1" } };
function printed(use, settings) {
  let text = "";
  use(new console.Console({ stdout: { write: (line) => (text += line) }, ignoreErrors: false, ...settings }));
  return text;
}
show(
  () => util.parseArgs({ args: ["-anx", "--name=y", "--no-all", "--", "-z"], options, allowPositionals: true, allowNegative: true }),
  () => util.parseArgs({ args: ["--name"], options }),
  () => util.parseEnv('A=1 # note\r\nexport B="x\\ny"\nC=\'#\''),
  () => JSON.stringify([util.styleText(["bold", "red"], "x", { validateStream: false }), util.stripVTControlCharacters("\x1b[1ma\x1b]8;;u\x07b")]),
  () => String(new util.MIMEType('Text/HTML; Charset="utf-8"; q="a b"')),
  () => [util.isDeepStrictEqual(new (class A {})(), {}), util.isDeepStrictEqual(new (class A {})(), {}, true)],
  () => assert.partialDeepStrictEqual({ a: [1, 2, 3], b: new Set([{}, 1]), c: 0 }, { a: [1, 3], b: new Set([{}]) }),
  () => assert.partialDeepStrictEqual([1, 2], [2, 1], new RangeError("out of order")),
  () => [querystring.parse("a=1&a=%zz+b&c", null, null, { maxKeys: 2 }), querystring.stringify({ a: [1, "é"], b: null }, ";", ":")],
  () => ({ ...url.parse("HTTP://me:p%40@Ex.com:80/a b?x=1#h", true) }),
  () => [url.resolve("http://a/b/c/d?q", "../e"), url.format({ protocol: "https", hostname: "::1", query: { a: 1 } })],
  () => [url.fileURLToPath("file:///C:/a%20b", { windows: true }), url.pathToFileURL("\\\\host\\share\\#", { windows: true }).href],
  () => [win32.resolve("C:\\a", "..\\b/c"), win32.relative("C:\\a\\b", "c:\\A\\c"), win32.parse("\\\\host\\share\\x.txt"), matchesGlob("a/b.js", "**/*.js")],
  () => [Buffer.from("héllo").utf8Slice(1, 3), Buffer.copyBytesFrom(new Uint16Array([1, 2]), 1), Buffer.byteLength("é\ud800😀")],
  () => printed((it) => [it.group("g"), it.count(), it.log("a\nb"), it.groupEnd(), it.table([{ a: 1 }])], { groupIndentation: 1 }),
  () => JSON.stringify([printed((it) => it.log(1), { colorMode: true }), printed((it) => it.log({ a: {} }), { inspectOptions: { depth: 0 } })]),
  () => [performance.mark("m", { startTime: 2 }).startTime, performance.measure("n", { start: "m", duration: 3 }).duration, performance.getEntries().length],
);

const storage = new AsyncLocalStorage({ defaultValue: "none" });
const read = () => storage.getStore();
steps({
  "stores follow every kind of callback": () => Promise.all(["a", "b"].map((store) => storage.run(store, async () => {
    const starts = [setTimeout, setImmediate, process.nextTick, queueMicrotask, (done) => require("node:fs").stat(".", done)];
    const seen = await Promise.all(starts.map((start) => new Promise((resolve) => start(() => resolve(read())))));
    await { then: (resolve) => resolve() };
    return [...seen, read(), storage.exit(read)].join();
  }))),
  "and stay out of others": () => [read(), storage.run("in", () => AsyncResource.bind(read))()],
  tracing() {
    const [channel, log] = [channels.tracingChannel("sum"), []];
    channel.start.bindStore(storage, (context) => context.name);
    channel.subscribe({ start: () => log.push(read()), end: (context) => log.push(context.result) });
    return [channel.traceSync((left) => left + 1, { name: "adding" }, undefined, 1), log];
  },
  "promised timers": async () => [await util.promisify(setTimeout)(1, "a"), await timers.setImmediate("b"), (await timers.setInterval(1, "c", { signal: AbortSignal.abort() }).next().catch((error) => error)).name],
});
