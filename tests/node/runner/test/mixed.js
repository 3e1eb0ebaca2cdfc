const { after, beforeEach, describe, it, test } = require("node:test");
const assert = require("node:assert");

const log = [];
describe("suite", () => {
  beforeEach((t) => log.push(t.name));
  after(() => assert.deepStrictEqual(log, ["passes", "fails", "is to do"]));
  it("passes", (t, done) => setImmediate(done));
  it("fails", () => assert.strictEqual(1, 2));
  it.skip("is skipped", () => assert.fail());
  it.todo("is to do", () => assert.fail());
});

test("parent", async (t) => {
  await t.test("times out", { timeout: 1 }, () => new Promise(() => {}));
  await t.test("throws later", () => new Promise(() => setImmediate(() => assert.fail())));
  await t.test("breaks its plan", { plan: 2 }, (inner) => inner.assert.ok(true));
});

test("mocks", (t) => {
  const max = t.mock.method(Math, "max", () => 0, { times: 1 });
  assert.deepStrictEqual([Math.max(1, 2), Math.max(1, 2), max.mock.calls[0].arguments], [0, 2, [1, 2]]);
  t.mock.timers.enable({ apis: ["setTimeout", "Date"], now: 5 });
  const callback = t.mock.fn();
  setTimeout(callback, 1e6);
  t.mock.timers.tick(1e6);
  assert.deepStrictEqual([callback.mock.callCount(), Date.now()], [1, 1e6 + 5]);
});
