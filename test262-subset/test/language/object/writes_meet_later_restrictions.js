/*---
description: A warm write stops once a prototype or the object forbids it
includes: [warm.js]
flags: [onlyStrict]
---*/
const parent = {};
const write = object => { object.size = 1; };
warm(() => write(Object.create(parent)));
assert.throws(TypeError, () => write(Object.preventExtensions(Object.create(parent))));
Object.defineProperty(parent, "size", { value: 0 });
assert.throws(TypeError, () => write(Object.create(parent)));

const own = { size: 0 };
warm(() => write(own));
assert.throws(TypeError, () => write(Object.freeze(own)));
