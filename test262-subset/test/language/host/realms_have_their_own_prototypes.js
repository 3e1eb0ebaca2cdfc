/*---
description: An object takes its default prototype from the realm of new.target
---*/
const other = $262.createRealm();
other.evalScript("function Target() {} Target.prototype = null;");
const object = Reflect.construct(Object, [], other.global.Target);
assert.sameValue(Object.getPrototypeOf(object), other.global.Object.prototype);
assert.sameValue(object instanceof Object, false);
