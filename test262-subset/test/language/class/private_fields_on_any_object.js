/*---
description: Proxies and frozen objects can hold private fields
---*/
class Identity { constructor(object) { return object; } }
class Counter extends Identity { #count = 0; static next(object) { return ++object.#count; } }
const noTraps = new Proxy({}, { get() { throw new Test262Error("a trap was looked up"); } });
for (const object of [new Proxy({}, noTraps), Object.freeze({})]) {
  new Counter(object);
  assert.compareArray([Counter.next(object), Counter.next(object)], [1, 2]);
  assert.throws(TypeError, () => new Counter(object));
}
