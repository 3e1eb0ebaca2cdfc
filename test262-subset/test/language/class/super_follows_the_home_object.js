/*---
description: super starts at the current prototype of the home object and keeps this
includes: [warm.js]
---*/
class Parent { describe() { return `parent of ${this.name}`; } }
class Child extends Parent { name = "Ada"; describe() { return super.describe(); } }
const child = new Child();
assert.sameValue(warm(() => child.describe()), "parent of Ada");
Object.setPrototypeOf(Child.prototype, { describe() { return `guardian of ${this.name}`; } });
assert.sameValue(child.describe(), "guardian of Ada");
