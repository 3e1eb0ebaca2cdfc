// Runs each kind of handler thousands of times in one dispatch. The test runner then checks that
// the native stack has not grown, which it would if any of them stopped making its tail call.
var shared = 0;
class Base {
  #secret = 1;
  constructor(x) { this.x = x; this.origin = new.target; }
  get twice() { return this.x * 2; }
  set twice(value) { this.x = value / 2; }
  reveal() { this.#secret += 1; return this.#secret; }
}
class Derived extends Base {
  constructor(x) { super(x); }
  reveal() { return super.reveal() - 1; }
}
function count() { return arguments.length + arguments[0]; }
function sloppy() { return this; }
function nothing() {}
const shapes = [{ k: 1 }, { a: 0, k: 1 }, { b: 0, k: 1 }, { c: 0, k: 1 }, { d: 0, k: 1 }];
const bytes = new Uint8Array(4);

function everything(rounds) {
  let total = 0, captured = 0;
  const bump = () => ++captured;
  for (let i = 0; i < rounds; i++) {
    const point = new Derived(i), list = [i, , 2.5], half = i / 2, fixed = i;
    const literal = { one: 1, two: "two" };
    point.twice = 4;
    literal.one = point.twice + point.reveal() + (() => fixed)() - i;
    shapes[i & 1].k = 1;
    list[0] += bytes[i & 3] = 1;
    total += literal.one + shapes[i % 5].k + shapes[i & 1].k + list.length + bytes.length;
    total += ((i | 1) ^ (i | 1)) + (i << 1 >> 1 >>> 0) - i + (~i & 0) + -half + +half;
    total += (i < 0) + (i <= -1) + (half > i) + (half >= rounds) + (i == null) + !point;
    total += (i != i) + (i === "") + (literal.two !== "two") + (typeof i === "string");
    if (i > -1 && i >= 0 && i <= rounds && i != -1 && i !== -1 && point instanceof Base) total++;
    if (i > rounds || i >= rounds || i < 0 || i <= -1 || i == -1 || i === -1 || !list) total--;
    switch (i & 3) { case 0: case 1: case 2: case 3: total++; }
    for (const value of [1]) total += value;
    for (const key in literal) total += key.charCodeAt(0) & 0;
    const { one } = literal, [first] = [one];
    shared = count(first) + (sloppy.call(point) === point) + (nothing() ?? 0) + bump();
  }
  return total + shared;
}
console.log(everything(3000)); // prints: 54007
