/*---
description: A derived constructor has a this only after one call of super
---*/
class Base {}
assert.throws(ReferenceError, () => new (class extends Base { constructor() { this.early = 1; } })());
assert.throws(ReferenceError, () => new (class extends Base { constructor() {} })());
assert.throws(ReferenceError, () => new (class extends Base { constructor() { super(); super(); } })());
assert.throws(TypeError, () => Base());
