const show = require("./show.cjs");
const util = require("node:util"), { once, on, EventEmitter } = require("node:events");
const same = util.isDeepStrictEqual;
const loop = () => { const a = []; a.push(a); return a; };
show(
  () => util.format("%s is %d", "x", 1, { a: 1 }),
  () => { function A() {} util.inherits(A, EventEmitter); return [new A() instanceof EventEmitter, A.super_.name]; },
  () => [same([1, { a: NaN }], [1, { a: NaN }]), same([0], [-0]), same([,], [undefined]), same(loop(), loop())],
  () => [same(new Set([{}, 1]), new Set([1, {}])), same(new Map([[1, 2]]), new Map([[1, 3]])), same({}, [])],
  () => [same(new Date(1), new Date(2)), same(Error("a"), Error("b")), same(/a/, /a/), same(Buffer.of(1), Uint8Array.of(1))],
  () => [new Map(), async () => {}, Object(1), Buffer.of()].map(v => Object.keys(util.types).filter(k => util.types[k](v)).sort()),
  () => util.promisify(1),
);
(async () => {
  console.log(await util.promisify((a, done) => done(null, a + 1))(1));
  await util.promisify(done => done("refused"))().catch(console.log);
  await new Promise(done => util.callbackify(async a => a)(3, (...all) => done(console.log(all))));
  const emitter = new EventEmitter();
  setTimeout(() => emitter.emit("a", 1, 2));
  console.log(await once(emitter, "a"), emitter.eventNames());
  setTimeout(() => { emitter.emit("b", 1); emitter.emit("b", 2); emitter.emit("error", "broken"); });
  try { for await (const [value] of on(emitter, "b")) console.log(value); } catch (error) { console.log(error); }
  await once(emitter, "c", { signal: AbortSignal.abort() }).catch(error => console.log(error.name, error.code));
})();
