/*---
description: A warm instanceof sees a new prototype and a new Symbol.hasInstance
includes: [warm.js]
---*/
class Root {}
let Leaf = Root;
for (let depth = 0; depth < 30; depth++) Leaf = class extends Leaf {};
const leaf = new Leaf();
const isRoot = () => leaf instanceof Root;
assert.sameValue(warm(isRoot), true);
Object.setPrototypeOf(Leaf.prototype, null);
assert.sameValue(warm(isRoot), false);
Object.defineProperty(Root, Symbol.hasInstance, { value: () => true });
assert.sameValue(isRoot(), true);
