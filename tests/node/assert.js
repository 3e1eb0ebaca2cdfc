const show = require("./show.cjs");
const assert = require("node:assert");
const fail = () => { throw new TypeError("bad"); };
show(
  () => [assert(1), assert.equal(1, "1"), assert.deepEqual({ a: [1] }, { a: ["1"] }), assert.notDeepStrictEqual([1], ["1"])],
  () => assert.ok(1 > 2),
  () => assert(false, "mine"),
  () => assert.equal(1, 2),
  () => assert.strict.equal(1, "1"),
  () => assert.strictEqual("the first text", "the second text"),
  () => assert.strictEqual({}, {}),
  () => assert.notStrictEqual(1, 1),
  () => assert.deepStrictEqual({ a: 1, b: [2] }, { a: 1, b: [3], c: 4 }),
  () => assert.deepEqual([1], [2]),
  () => assert.fail(),
  () => assert.match("abc", /d/),
  () => assert.ifError(new Error("left")),
  () => [TypeError, /bad/, { message: /b/ }, e => e.message === "bad"].map(wanted => assert.throws(fail, wanted)),
  () => assert.throws(() => {}, TypeError),
  () => assert.throws(fail, RangeError),
  () => assert.doesNotThrow(fail),
  () => { try { assert.strictEqual(1, 2); } catch (e) { return [e instanceof assert.AssertionError, e.actual, e.expected, e.operator]; } },
);
assert.rejects(async () => fail(), TypeError).then(() => assert.rejects(Promise.resolve())).catch(e => console.log(e.message));
