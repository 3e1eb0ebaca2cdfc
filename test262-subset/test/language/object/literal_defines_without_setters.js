/*---
description: A literal defines its members, so inherited setters do not run
---*/
const parent = { set size(value) { throw new Test262Error("the setter ran"); } };
const key = "size";
assert.sameValue({ __proto__: parent, size: 1 }.size, 1);
assert.sameValue({ __proto__: parent, [key]: 2 }.size, 2);
assert.sameValue({ __proto__: parent, ...{ size: 3 } }.size, 3);
