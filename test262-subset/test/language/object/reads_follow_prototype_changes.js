/*---
description: A warm read sees each change along the prototype chain
includes: [warm.js]
---*/
const top = { name: "top" };
const middle = Object.create(top);
const object = Object.create(middle);
const read = () => object.name;
assert.sameValue(warm(read), "top");
middle.name = "middle";
assert.sameValue(warm(read), "middle");
delete middle.name;
assert.sameValue(warm(read), "top");
Object.defineProperty(top, "name", { get: () => "getter" });
assert.sameValue(warm(read), "getter");
Object.setPrototypeOf(middle, null);
assert.sameValue(read(), undefined);
