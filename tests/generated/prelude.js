// What every generated program starts with. All that a program sees goes through `mix` into a hash.
let hash = 0;
const float = new Float64Array(1);
const halves = new Int32Array(float.buffer);

function mixInteger(integer) {
  hash = (Math.imul(hash ^ (hash >>> 15), 16777619) + integer + 1) | 0;
}

function mix(value) {
  if (typeof value === "number" && value === value) {
    float[0] = value;
    mixInteger(halves[0]);
    mixInteger(halves[1]);
  } else if (typeof value === "function" || (typeof value === "object" && value !== null)) {
    mixInteger(Array.isArray(value) ? value.length : typeof value === "function" ? -1 : -2);
  } else {
    const text = String(value);
    mixInteger((typeof value).length + text.length);
    for (let i = 0; i < text.length && i < 12; i++) mixInteger(text.charCodeAt(i));
  }
  return value;
}

// Engines word their messages differently, so only an error's kind counts.
function caught(error) {
  mix(error instanceof Error ? error.name : error);
}

// Whatever is stored goes through here, so that nothing doubles in size with each round.
function small(value) {
  if (typeof value === "string") return value.length > 40 ? value.slice(-30) : value;
  if (typeof value === "bigint") return BigInt.asIntN(70, value);
  return Array.isArray(value) ? value.length : value;
}

function numeric(value) {
  return typeof value === "number" ? value : typeof value === "string" ? value.length : 3;
}

var globalVariable = 1;
let globalLexical = 2;
globalThis.globalProperty = 3;

function Point(p, q) { this.p = p; this.q = q; }
Point.prototype.method = function (value) { return numeric(this.p) + numeric(value); };
Point.prototype.r = 7;

class Base {
  #secret = 1;
  static count = 0;
  constructor(p) { this.p = p; Base.count++; }
  get q() { return this.#secret; }
  set q(value) { this.#secret = value; }
  #twice(value) { return numeric(value) * 2; }
  method(value) { return this.#twice(value) - numeric(this.#secret); }
  static holds(value) { return #secret in value; }
}

class Derived extends Base {
  r = 0.5;
  constructor(p, s) { super(p); if (s) this.s = s; }
  method(value) { return super.method(value) + numeric(super.q); }
}

const parent = { r: 1, s: 2, method(value) { return value; } };
const otherParent = { get r() { return this.p; }, set r(value) { mix(value); }, method: numeric };
const counting = { valueOf() { mixInteger(5); return 4; } };

function first(a) { return a; }
function third(a, b, c) { return c; }
function add(a, b) { return a + b; }
function withDefault(a, b = a, ...rest) { return rest.length ? rest[0] : b; }
function aliased(a, b) { arguments[0] = b; b = arguments.length; return b > 1 ? a : arguments[1]; }
function receiver() { "use strict"; return this; }
function picky(a) { if (a > 5) throw a; return a; }
function descend(depth, a) { return depth > 0 ? descend(depth - 1, a) - 1 : a; }
const bound = third.bind(null, 1);
function* upTo(count) { try { for (let i = 0; i < count; i++) yield i; } finally { mixInteger(9); } }

const integers = [0, 1, 2, 3, 5, 7, 12, 31, 32, 100, 255];
const signed = [0, -1, 1, -2, 4, -7, 33, -128, 1000];
const edges = [2147483647, -2147483648, 1073741824, -1, 0, 65536, 46341, 1, 2147483646];
const doubles = [0.5, -0, 1.5, NaN, -2.25, 1e21, Infinity, 3, -0.5, 5e-324, -Infinity];
const large = [2147483648, 4294967295, 4294967296, -2147483649, 2 ** 53, 2 ** 53 - 1, -(2 ** 63), 1];
const strings = ["", "a", "1", "p", "-0", "1.5", "length", "\u20ac\ud800", " 7 ", "ab".repeat(14)];
const bigints = [0n, 1n, -1n, 7n, 2147483648n, 2n ** 53n + 1n, -(2n ** 63n), 2n ** 64n];
const oddities = [undefined, null, true, false, 1, counting, "2", 0.25, [3], 2n, parent];

// Calls a function `ROUNDS` times with values of one kind, then with each of the others in turn.
function exercise(subject, phases) {
  for (const [phase, { values, object, array, change }] of phases.entries()) {
    try { change(); } catch (error) { caught(error); }
    const rounds = phase === 0 ? ROUNDS : ROUNDS / 4 + 1;
    const pick = (index) => values[index % values.length];
    for (let round = 0; round < rounds; round++) {
      const a = pick(round), b = pick(round * 3 + (round >> 3) + 1), c = pick(round >> 1);
      try {
        const o = object(a, b, c), list = array(a, b, c);
        mix(subject.call(o, a, b, c, o, list));
        if (round % 4 === 0) for (const key in o) mix(o[mix(key)]);
        for (let i = 0; i < list.length && i < 8; i++) mix(list[i]);
      } catch (error) {
        caught(error);
      }
    }
    console.log(`${subject.name} ${phase} ${hash}`);
  }
}
