// Each value as console.log shows it. Stacks are off, since their frames name this machine's paths.
Error.stackTraceLimit = 0;
const custom = Symbol.for("nodejs.util.inspect.custom");
const range = (length, make = (index) => index) => Array.from({ length }, (_, index) => make(index));
const withKeys = (object) => Object.assign(object, { extra: 1 });
const orphan = (object) => Object.setPrototypeOf(object, null);
const hidden = (object, key) => Object.defineProperty(object, key, { value: 1 });
const changed = (value, change) => (change(value), value);
const deep = (value) => ({ a: { b: { c: value } } });
const forbidden = () => { throw new Error("the inspector ran this"); };
class Point { x = 1; y = 2; #secret = 3; get length() { return forbidden(); } }
class Tagged { get [Symbol.toStringTag]() { return "Tag"; } }
class HttpError extends Error {}

const values = [
  // Primitives
  undefined, null, true, 0, -0, 1.5, NaN, -Infinity, 1e21, 1e-7, 123n, -(2n ** 70n), "bare",
  Symbol(), Symbol("described"), Symbol.iterator,
  // Strings
  [""], ["it's"], [`it's "so"`], ["it's \"so\" `now`"], ["'\"${"], ["tab\tnew\nline\r\b\f\v"],
  ["\0\x1b\x7f\x9f\xa0"], ["back\\slash"], ["\ud800 \udc00 😀"], ["漢字"], ["x".repeat(100)],
  { text: "a long first line of text, that goes on\n".repeat(3) }, ["a\nb"],
  [{ text: "y".repeat(70) + "\n" + "y".repeat(10) }],
  // Objects
  {}, { a: 1 }, { a: { b: { c: { d: 1 } } } }, { "a-b": 1, $c: 2, _d: 3, 4: 4, "": 5, é: 6 },
  { [Symbol("key")]: 1, name: 2 }, { ["__proto__"]: 1 }, hidden({}, "unseen"),
  { get a() { return forbidden(); }, set b(_) {}, get c() { return forbidden(); }, set c(_) {} },
  Object.create(null), withKeys(Object.create(null)), Object.create({ inherited: 1 }),
  Object.create(Object.create(null)), Object.create(Map.prototype), Object.create(Array.prototype),
  new Point(), Point.prototype, new Tagged(), { [Symbol.toStringTag]: "Own" }, new (class {})(),
  { constructor: Point }, Object.prototype, Map.prototype, Math, JSON, Reflect,
  new (class FooBar { get [Symbol.toStringTag]() { return "Foo"; } })(),
  new (class Foo { get [Symbol.toStringTag]() { return "Foo"; } })(),
  Object.fromEntries(range(30, (index) => ["key" + index, index])),
  { first: "a".repeat(25), second: "b".repeat(23) }, { first: "a".repeat(25), second: "b".repeat(24) },
  { first: "a".repeat(25), second: "b".repeat(25) }, { a: { b: { c: {} } }, d: [[[]]] },
  { users: [{ name: "Ada", tags: ["x", "y"], address: { city: "London" } }], count: 1 },
  (function () { return arguments; })(1, "two"), (function () { return arguments; })(),
  // Too deep
  deep([1]), deep(new Point()), deep(new Map([[1, 2]])), deep(withKeys(() => {})), deep(() => {}),
  deep(withKeys(Object.create(null))), deep(withKeys(/a/)), deep(new Uint8Array(1)), deep(new Date(0)),
  // Arrays
  [], [1, 2, 3], [[1, [2, [3, [4]]]]], [, 1], [1, , , 2], new Array(5), withKeys([1]), withKeys([]),
  changed([], (array) => (array[1e9] = 1)), changed([1], (array) => (array.length = 4)),
  changed([1], (array) => (array[-1] = 2)), "abc".match(/(?<letter>b)/), orphan([1]),
  Object.defineProperty([1, 2], 0, { get: forbidden }), new (class Stack extends Array {})(2),
  range(6), range(7), range(17), range(30, (index) => index ** 3), range(100), range(101), range(130),
  range(28, (index) => "item " + index), range(8, (index) => "w".repeat(20 + index)),
  range(9, (index) => (index ? index : "a much longer entry than the rest")), withKeys(range(12)),
  range(12, (index) => ({ index })), range(8, (index) => [index, index]), range(20, BigInt),
  range(20, (index) => "漢".repeat(index % 4)), range(10, (index) => index / 8), { list: range(40) },
  changed(new Array(300), (array) => range(120, (index) => (array[index * 2] = index))),
  // Functions and classes
  function named() {}, function () {}, () => {}, async function task() {}, function* steps() {},
  async function* stream() {}, Math.max, forbidden.bind(null), withKeys(function tool() {}),
  orphan(function lost() {}), Point, class {}, class Child extends Point {}, Map,
  class Settings { static level = 1; }, { method() {}, arrow: () => {} },
  // Collections
  new Map(), new Map([["a", 1], [{ b: 2 }, [3]]]), new Set(), new Set([1, "a", {}]), withKeys(new Set()),
  new (class Registry extends Map {})([[1, 2]]), orphan(new Set([1])), new Set(range(102)),
  new Map(range(8, (index) => ["key number " + index, { index }])), new WeakMap(), new WeakSet(),
  new Map([[1, 2]]).keys(), new Map([[1, 2]]).values(), new Map([[1, 2]]).entries(),
  new Set([1]).entries(), changed(new Set([1, 2]).values(), (iterator) => iterator.next()),
  new Set().values(), [1].values(), "a"[Symbol.iterator](), (function* () {})(), new WeakRef(Math),
  // Binary data
  new Uint8Array(0), new Uint8Array([1, 2]), new Float64Array([0.5, -0, NaN]), new BigInt64Array(2),
  new Int16Array(range(120)), withKeys(new Uint8Array(1)), new ArrayBuffer(3), new ArrayBuffer(102),
  new SharedArrayBuffer(1), changed(new ArrayBuffer(1), (buffer) => buffer.transfer()),
  new DataView(new ArrayBuffer(4), 1, 2),
  // Dates, patterns and boxes
  new Date(0), new Date(NaN), withKeys(new Date(0)), new (class Day extends Date {})(0), /a\/b/gi,
  new RegExp(""), withKeys(/a/), new Number(-0), new String("ab"), withKeys(new String("ab")),
  new Boolean(false), Object(1n), Object(Symbol("boxed")), new (class Money extends Number {})(5),
  // Promises and proxies
  Promise.resolve({ a: 1 }), new Promise(() => {}), changed(Promise.reject(3), (it) => it.catch(() => {})),
  new Proxy({ a: 1 }, { get: forbidden, ownKeys: forbidden, getPrototypeOf: forbidden }),
  new Proxy(new Proxy([1], {}), {}), changed(Proxy.revocable({}, {}), (it) => it.revoke()).proxy,
  // Errors
  new Error("plain"), new TypeError(), new HttpError("subclass"), withKeys(new Error("with keys")),
  new Error("outer", { cause: new RangeError("inner") }), new Error("why", { cause: "because" }),
  new AggregateError([new Error("one"), 2], "several"), { error: new Error("two\nlines") },
  new (class Oops extends Error {})("odd name"), Object.create(Error.prototype),
  Object.assign(new Error("framed"), { stack: "Error: framed\n    at f (a.js:1:2)", code: 7 }),
  [Object.assign(new Error("framed"), { stack: "Error: framed\n    at f (a.js:1:2)" })],
  Object.assign(new Error("a", { cause: Object.assign(new Error("b"), { stack: "Error: b\n    at 0\n    at 1\n    at 2\n    at 3\n    at 4" }) }),
    { stack: "Error: a\n    at 9\n    at 1\n    at 2\n    at 3\n    at 4" }),
  // Cycles
  changed({}, (object) => (object.self = object)), changed([], (array) => array.push(array)),
  changed({ child: {} }, (object) => Object.assign(object.child, { parent: object, self: object.child })),
  changed(new Map(), (map) => map.set(map, map)), changed(() => {}, (it) => (it.self = it)),
  changed({ a: {} }, (object) => (object.b = object.a)),
  // Custom inspectors
  { [custom]: () => "custom text" }, { inner: { [custom]: () => "two\nlines" } },
  { [custom]: () => ({ replaced: true }) }, { a: { [custom]: (depth) => `depth ${depth}` } },
  { [custom]: (_, options, inspect) => `<${inspect([[1]], { ...options, depth: 0 })}>` },
  class Shown { [custom]() { return "instance"; } }.prototype,
];
for (const value of values) console.log(value);

const sample = { b: [1, "two", null, undefined], a: new Map([[Symbol("s"), new Date(0)]]), f() {} };
for (const [value, options] of [
  [sample, { colors: true }], [sample, { compact: false }], [sample, { compact: true, breakLength: 30 }],
  [sample, { compact: 1 }], [sample, { sorted: true }], [sample, { depth: 0 }], [sample, { depth: -1 }],
  [sample, { breakLength: Infinity }], [deep(deep(1)), { depth: null }], ["quoted", {}],
  [range(5), { maxArrayLength: 2 }], [["abcdef"], { maxStringLength: 2 }],
  [[1234567.12345, -123456, 1234n], { numericSeparator: true }],
  [hidden([1], "unseen"), { showHidden: true }], [new Uint8Array(1), { showHidden: true }],
  [new (class { get a() { return 1; } })(), { showHidden: true, getters: true }],
  [{ get a() { return {}; }, get b() { return forbidden(); } }, { getters: true }],
  [new Proxy({ a: 1 }, {}), { showProxy: true }], [{ [custom]: forbidden }, {}],
]) console.dir(value, options);
