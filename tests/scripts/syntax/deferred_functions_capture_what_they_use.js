// Each inner function is compiled apart from the outer one when every function is deferred.
(function () {
  let x = "outer";
  function defaults(read = () => x) { var x = "inner"; return read(); }
  function caught() { try { throw {}; } catch ({ read = () => x }) { let x; return read(); } }
  function blocks() { { let x = 1; } for (let x of [1]); switch (x) { default: let x; } return x; }
  function named() { (function x() {}); (class x {}); return x; }
  console.log(defaults(), caught(), blocks(), named()); // prints: outer outer outer outer

  let a = 0, b = 0, c = 0, d = 0, e = 0;
  function writes() { return () => { (a)++; [b, { c }] = [1, { c: 1 }]; for (d of [1]); e ||= 1; }; }
  writes()();
  console.log(a + b + c + d + e); // prints: 5

  function evaluates() { return () => { return eval("x += arguments[0]"); }; }
  console.log(evaluates("!")(), x); // prints: outer! outer!

  with ({ x: "object" }) var within = function () { return [x, a].join(); };
  console.log(within()); // prints: object,1

  function repeats(first) { var arguments; first = 2; return arguments[0]; }
  console.log(repeats(1)); // prints: 2
})();

class Base { who() { return "base"; } }
class Outer extends Base {
  #field = 1;
  #method() { return 2; }
  set #accessor(value) { this.#field = value; }
  arrow = () => { return super.who() + this.#field; };
  constructor() { const start = () => { super(); return new.target; }; console.log(start().name); }
  nested() {
    const outer = this;
    return new (class {
      #other() { return 4; }
      sum() { outer.#accessor = 8; return outer.#field + outer.#method() + this.#other(); }
    })().sum();
  }
  async *strict() { "use strict"; yield eval("super.who()"); }
}
const outer = new Outer(); // prints: Outer
console.log(outer.nested(), outer.arrow()); // prints: 14 base8
outer.strict().next().then(({ value }) => console.log(value)); // prints: base
