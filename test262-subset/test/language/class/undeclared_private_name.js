/*---
description: A private name that no class declares is an early error
negative:
  phase: parse
  type: SyntaxError
---*/
throw new Test262Error("the script ran");
class Box { open() { return this.#lid; } }
