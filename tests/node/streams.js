const steps = require("./steps.cjs");
const { EventEmitter, getEventListeners, on, once } = require("node:events");
const { Duplex, PassThrough, Readable, Transform, Writable, compose, duplexPair } = require("node:stream");
const { finished, pipeline } = require("node:stream/promises");
const consumers = require("node:stream/consumers");
const { StringDecoder } = require("node:string_decoder");
const { inherits } = require("node:util");

let seed = 7;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
function cutAtRandom(bytes) {
  const pieces = [];
  for (let start = 0; start < bytes.length; ) pieces.push(bytes.subarray(start, (start += 1 + random(5))));
  return pieces;
}
function record(stream, events, log) {
  for (const event of events.split(" ")) stream.on(event, () => log.push(event));
  return stream;
}

steps({
  async "the order of events"() {
    const log = [];
    const sink = record(new Writable({ highWaterMark: 1, write: (_, __, done) => setImmediate(done) }), "pipe drain prefinish finish close", log);
    record(Readable.from(["a", "b"]), "end close", log).pipe(sink);
    await once(sink, "close");
    return log.join(" ");
  },
  async "backpressure bounds what waits"() {
    let [made, most] = [0, 0];
    const source = new Readable({ objectMode: true, highWaterMark: 4, read() { this.push(made++ < 200 ? made : null); } });
    const write = (value, _, done) => { most = Math.max(most, made - value); setImmediate(done); };
    await pipeline(source, new Writable({ objectMode: true, highWaterMark: 2, write }));
    return most < 10;
  },
  async "any cut of any encoding decodes whole"() {
    const bytes = Buffer.from("aé€😀".repeat(9));
    const results = [];
    for (const encoding of ["utf8", "utf16le", "base64", "base64url", "hex", "latin1"]) {
      const decoder = new StringDecoder(encoding);
      const direct = cutAtRandom(bytes).map((piece) => decoder.write(piece)).join("") + decoder.end();
      const streamed = await Readable.from(cutAtRandom(bytes), { objectMode: false }).setEncoding(encoding).toArray();
      results.push(direct === bytes.toString(encoding) && streamed.join("") === direct);
    }
    return results;
  },
  "sized reads and unshift"() {
    const source = new Readable({ read() {} });
    ["ab", "cde"].forEach((chunk) => source.push(chunk));
    const first = source.read(3);
    source.unshift(first.subarray(1));
    return [first, source.read(9), source.read(4)].map(String);
  },
  async "cork gathers writes"() {
    const batches = [];
    const sink = new Writable({ decodeStrings: false, writev: (all, done) => done(void batches.push(all.map((one) => one.chunk))) });
    sink.cork();
    ["a", "b"].forEach((chunk) => sink.write(chunk));
    await finished(sink.end("c"));
    return batches;
  },
  async "a failure destroys each stage"() {
    const stages = [Readable.from("abc"), new Transform({ transform: (_, __, done) => done(new RangeError()) }), new PassThrough()];
    const error = await pipeline(stages).catch((reason) => reason);
    return [error.name, stages.map((stage) => stage.destroyed)];
  },
  "a pipeline obeys its signal"() {
    const controller = new AbortController();
    setImmediate(() => controller.abort());
    return pipeline(new PassThrough(), new PassThrough(), { signal: controller.signal });
  },
  async "a pipeline can leave its last stage open"() {
    const sink = new PassThrough();
    await pipeline(["a"], sink, { end: false });
    return sink.writableEnded;
  },
  async "signals are let go"() {
    const { signal } = new AbortController();
    await pipeline(["a"], new PassThrough({ signal }).resume(), { signal });
    await finished(Readable.from([]).resume(), { signal });
    await once(Readable.from([]).resume(), "end", { signal });
    await require("node:timers/promises").setTimeout(1, 0, { signal });
    return getEventListeners(signal, "abort").length;
  },
  "closing early": () => finished(new PassThrough().destroy()),
  "writing after the end": () => once(new PassThrough().end().end("late"), "close"),
  operators: () => Readable.from([1, 2, 3, 4]).map(async (n) => n * n, { concurrency: 2 }).filter((n) => n > 1).drop(1).toArray(),
  compose: () => consumers.text(compose(new PassThrough(), async function* (chunks) { for await (const chunk of chunks) yield `<${chunk}>`; }).end("x")),
  "a pair": () => { const [left, right] = duplexPair(); left.end('{"a":1}'); return consumers.json(right); },
  "classes of the older kind"() {
    function Old() { Duplex.call(this, { objectMode: true }); }
    inherits(Old, Duplex);
    return [new Old() instanceof Writable, Readable() instanceof EventEmitter, new Old().readableObjectMode];
  },
  async "events.on with close"() {
    const emitter = new EventEmitter();
    const values = on(emitter, "x", { close: ["done"] });
    ["x", "x", "done", "x"].forEach((event, index) => emitter.emit(event, index));
    return Array.fromAsync(values);
  },
  async "web streams"() {
    const [left, right] = new Blob(["é", new Uint8Array([33])]).stream().tee();
    const shouted = left.pipeThrough(new TextDecoderStream()).pipeThrough(new TransformStream({ transform: (text, out) => out.enqueue(text.toUpperCase()) }));
    const { value } = await right.getReader({ mode: "byob" }).read(new Uint8Array(8), { min: 3 });
    return [await consumers.text(Readable.fromWeb(shouted, { encoding: "utf8" })), value];
  },
  async "an aborted pipe cancels its source"() {
    const log = [];
    const source = new ReadableStream({ cancel: (reason) => void log.push(`cancel ${reason}`) });
    const sink = new WritableStream({ abort: (reason) => void log.push(`abort ${reason}`) });
    await source.pipeTo(sink, { signal: AbortSignal.abort("why") }).catch((reason) => log.push(reason));
    return [log, source.locked];
  },
  async "to the web"() {
    const sink = new PassThrough();
    Readable.toWeb(Readable.from(["a", "b"])).pipeTo(Writable.toWeb(sink));
    return consumers.text(sink);
  },
  files: async () => { const file = new File(["hello"], "a.txt", { type: "Text/Plain", lastModified: 5 }); return [file, await file.slice(1, -1).text()]; },
});
