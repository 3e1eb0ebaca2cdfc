/*---
description: Each evaluation of a class has private names of its own
includes: [warm.js]
---*/
const makeClass = () => class { #secret = 1; static read(object) { return object.#secret; } };
const [First, Second] = [makeClass(), makeClass()];
assert.sameValue(warm(() => First.read(new First())), 1);
assert.throws(TypeError, () => Second.read(new First()));
assert.compareArray(Reflect.ownKeys(new First()), []);
