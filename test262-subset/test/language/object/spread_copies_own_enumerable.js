/*---
description: Spread copies own enumerable properties in key order, reading each getter once
---*/
let reads = 0;
const source = { __proto__: { inherited: 0 }, b: 1, get a() { return ++reads; }, 1: 2 };
Object.defineProperty(source, "hidden", { value: 3 });
const copy = { ...source, ...null };
assert.compareArray(Object.keys(copy), ["1", "b", "a"]);
assert.compareArray([copy.a, copy.a, reads], [1, 1, 1]);
