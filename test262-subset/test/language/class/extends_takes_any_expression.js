/*---
description: extends takes null, a builtin or a call, and refuses what cannot construct
---*/
const counted = Base => class extends Base { get count() { return this.length; } };
class List extends counted(Array) {}
assert.sameValue(new List(1, 2, 3).filter(item => item > 1).count, 2);
assert.sameValue(Object.getPrototypeOf(class extends null {}.prototype), null);
assert.throws(TypeError, () => class extends (() => {}) {});
