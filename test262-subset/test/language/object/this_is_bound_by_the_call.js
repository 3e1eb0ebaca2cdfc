/*---
description: The form of a call decides this, except in an arrow
flags: [noStrict]
---*/
const object = { self() { return this; }, arrow() { return () => this; } };
const { self } = object;
assert.sameValue(object.self(), object);
assert.sameValue((object?.self)(), object);
assert.sameValue(self(), globalThis);
assert.sameValue(typeof self.call(1), "object");
assert.sameValue(object.arrow().call(null), object);
