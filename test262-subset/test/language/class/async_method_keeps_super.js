/*---
description: super and this survive an await
flags: [async]
---*/
class Parent { async size() { return this.base; } }
class Child extends Parent { base = 2; async size() { await null; return await super.size() + 1; } }
new Child().size().then(size => assert.sameValue(size, 3)).then($DONE, $DONE);
