/*---
description: Inherited getters and setters run with the receiver as this
includes: [warm.js]
---*/
const parent = {
  get double() { return this.value * 2; },
  set double(double) { this.value = double / 2; },
};
const child = Object.create(parent);
warm(() => { child.double = 8; });
assert.sameValue(warm(() => child.double), 8);
assert.compareArray(Object.keys(child), ["value"]);
assert.sameValue(parent.value, undefined);
