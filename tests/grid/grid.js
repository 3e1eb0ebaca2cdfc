// Every builtin that the global object leads to, and awkward values to call them with.

const { apply, construct, getPrototypeOf, getOwnPropertyDescriptor, ownKeys } = Reflect;

// What the call under way was given, for a value that spoils the others when it is looked at.
let operands = [];

function spoil(how) {
  for (const value of operands) {
    try {
      const buffer = ArrayBuffer.isView(value) ? value.buffer : value;
      if (buffer instanceof ArrayBuffer) {
        if (how === "detach") buffer.transfer();
        else buffer.resize(how === "shrink" ? 8 : 128);
      } else if (Array.isArray(value)) {
        value.length = { detach: 0, shrink: 1, grow: 40 }[how];
      } else if (value instanceof Map || value instanceof Set) {
        value.clear();
      } else if (value instanceof RegExp) {
        value.compile(how === "grow" ? "(a)(b)?(?<c>c)?" : "", "g");
      }
    } catch {}
  }
}

const spoiler = (how, result) => ({ valueOf: () => (spoil(how), result), toString: () => (spoil(how), result) });
const resizable = () => new ArrayBuffer(64, { maxByteLength: 128 });
const after = (value, change) => (change(value), value);
const revoked = (target) => after(Proxy.revocable(target, {}), (it) => it.revoke()).proxy;
const withSpecies = (value, make) =>
  Object.assign(value, { constructor: { [Symbol.species]: function () { return make(value); } } });

const makers = [
  () => undefined,
  () => null,
  () => true,
  () => 0,
  () => 1,
  () => 2,
  () => -1,
  () => 7.5,
  () => NaN,
  () => Infinity,
  () => -Infinity,
  () => 2 ** 31,
  () => 2 ** 32 - 1,
  () => 2 ** 53 - 1,
  () => -(2 ** 63),
  () => 1e308,
  () => 1n,
  () => -(2n ** 64n),
  () => "",
  () => "length",
  () => "abc,abc $& $1 $<c> $' %E0%A4 ".repeat(3),
  () => "\ud800",
  () => "\udc00a\u0130\u00df\u{1f600}\ud83d",
  () => '{"a":[1,{"b":null}]}',
  () => "-271821-04-20T00:00:00Z",
  () => Symbol(),
  () => ({}),
  () => Object.create(null),
  () => after({ a: 1 }, (it) => (it.self = it)),
  () => ({ length: 2 ** 53 - 1, [2 ** 53 - 2]: 1 }),
  () => ({ length: 2 ** 32, 0: 1 }),
  () => ({ get: () => 1, configurable: true, maxByteLength: 2 ** 53 - 1, raw: ["a", "b"] }),
  () => ({ size: 2, has: () => (spoil("detach"), true), keys: () => (spoil("grow"), [1, 2].values()) }),
  () => ({ next: () => ({ value: [1, 2] }), [Symbol.iterator]() { return this; } }),
  () => ({ __proto__: RegExp.prototype, flags: "", exec: () => ({ 0: "abcd", index: 2 ** 40, length: 3 }) }),
  () => [],
  () => [3, "b", , 1.5, [[2]], {}],
  () => [[{}, 1], ["a", 2]],
  () => after([1], (it) => it.push(it)),
  () => Object.freeze([2, 1]),
  () => Array(2 ** 32 - 1),
  () => Object.defineProperty([1, 2, 3], 1, { get: () => spoil("shrink") }),
  () => withSpecies([3, 2, 1], (it) => it),
  () => (function () { return arguments; })(1, 2),
  () => new String("ab"),
  () => revoked({}),
  () => revoked(function () {}),
  () => new Proxy([1, 2], {}),
  () => new Proxy(function () {}, new Proxy({}, { get: () => () => ({}) })),
  () => (value) => value,
  () => () => { throw new RangeError(); },
  () => () => (spoil("detach"), -1),
  () => () => (spoil("shrink"), 0),
  () => () => (spoil("grow"), 1),
  () => class { constructor() { return operands[1]; } },
  () => Array.bind(null, 3),
  () => spoiler("detach", 1),
  () => spoiler("shrink", 3),
  () => spoiler("shrink", 0n),
  () => spoiler("grow", 20),
  () => /(?<c>a)|(b)?/dg,
  () => after(/(?:)/uy, (it) => (it.lastIndex = 2 ** 53)),
  () => new Date(NaN),
  () => new Date(-8.64e15),
  () => new AggregateError([1], "m", { cause: 1 }),
  () => new Map([[1, 2], [{}, 3], [NaN, 4]]),
  () => new Set([1, 2, 3]),
  () => new WeakMap(),
  () => new WeakSet(),
  () => new WeakRef({}),
  () => new FinalizationRegistry(() => {}),
  () => new DisposableStack(),
  () => new AsyncDisposableStack(),
  () => Promise.resolve(1),
  () => [1, 2].values(),
  () => [1, 2].values().map(() => operands[0].next()),
  () => new Set([1]).entries(),
  () => "a\ud800"[Symbol.iterator](),
  () => "aa".matchAll(/a/g),
  () => (function* () { yield operands[0].return(); })(),
  () => (async function* () { yield operands[0].return(); })(),
  () => resizable(),
  () => after(new ArrayBuffer(8), (it) => it.transfer()),
  () => new SharedArrayBuffer(8, { maxByteLength: 16 }),
  () => new DataView(resizable(), 4),
  () => new Uint8Array(resizable()),
  () => new Int32Array(resizable(), 8, 6),
  () => new Float64Array(resizable(), 16).fill(NaN),
  () => new BigInt64Array(resizable()),
  () => new Int32Array(new SharedArrayBuffer(16)).fill(-5),
  () => after(new Uint8Array(4), (it) => it.buffer.transfer()),
  () => after(new Int16Array(resizable(), 32), (it) => it.buffer.resize(2)),
  () => withSpecies(new Uint8Array(resizable()), (it) => (spoil("shrink"), new Int16Array(99))),
  () => withSpecies(new Uint8Array(resizable()), (it) => it),
  () => withSpecies(resizable(), () => (spoil("shrink"), resizable())),
];

if (globalThis.Temporal) {
  makers.push(
    () => new Temporal.Instant(8640000000000000000000n),
    () => new Temporal.ZonedDateTime(-8640000000000000000000n, "America/New_York"),
    () => new Temporal.ZonedDateTime(1n, "+23:59", "hebrew"),
    () => new Temporal.PlainDate(-271821, 4, 19),
    () => new Temporal.PlainDate(275760, 9, 13, "chinese"),
    () => new Temporal.PlainDateTime(275760, 9, 13, 23, 59, 59),
    () => new Temporal.PlainTime(23, 59, 59, 999, 999, 999),
    () => new Temporal.PlainYearMonth(275760, 9),
    () => new Temporal.PlainMonthDay(2, 29),
    () => new Temporal.Duration(2 ** 32 - 1, 2 ** 32 - 1, 2 ** 32 - 1),
    () => new Temporal.Duration(0, 0, 0, 0, 0, 0, 1 - 2 ** 53),
    () => ({ year: 2 ** 31, month: 255, day: 2 ** 53, days: -(2 ** 31), calendar: "coptic" }),
    () => ({ largestUnit: "year", smallestUnit: "day", unit: "month", roundingIncrement: 1e9, relativeTo: "2020-02-29" }),
  );
}

// Whatever else the global object and `Intl` can construct.
for (const home of [globalThis, globalThis.Intl ?? {}]) {
  for (const key of ownKeys(home).filter((key) => /^[A-Z]/.test(String(key)))) {
    const make = () => new home[key](...({ URL: ["x://y/?z"], Event: ["e"], Locale: ["en"] }[key] ?? []));
    make.toString = () => `new ${key}`;
    try {
      const prototype = getPrototypeOf(make());
      if (!ArrayBuffer.isView(make()) && !(prototype instanceof Error)) makers.push(make);
    } catch {}
  }
}

const builtins = new Map();
const visited = new Set();

function explore(value, path) {
  if (Object(value) !== value || visited.has(value)) return;
  visited.add(value);
  if (typeof value === "function") builtins.set(path, value);
  for (const key of ownKeys(value)) {
    const { value: member, get, set } = getOwnPropertyDescriptor(value, key);
    if (key !== "constructor") explore(member, `${path}.${String(key)}`);
    explore(get, `${path}.get ${String(key)}`);
    explore(set, `${path}.set ${String(key)}`);
  }
  explore(getPrototypeOf(value), `${path}.__proto__`);
}

explore(globalThis, "globalThis");
// Some prototypes have no name, and are reached only from their instances.
for (const make of [
  () => [].values(),
  () => [].values().take(1),
  () => Iterator.from({ next() {} }),
  () => new Map().keys(),
  () => new Set().keys(),
  () => ""[Symbol.iterator](),
  () => "".matchAll(/a/g),
  () => function* () {},
  () => async function* () {},
  () => async function () {},
]) {
  explore(getPrototypeOf(make()), `(${make})`);
  explore(make().constructor, `(${make}).constructor`);
}

// Tells whether the builtin accepted the receiver and arguments that `choices` picks.
function attempt(path, choices, isConstruction) {
  operands = choices.map((choice) => makers[choice]());
  const [receiver, ...rest] = operands;
  const builtin = builtins.get(path);
  try {
    const result = isConstruction
      ? construct(builtin, rest, typeof receiver === "function" ? receiver : builtin)
      : apply(builtin, receiver, rest);
    // An iterator does its work only once it is asked.
    result?.next?.();
    return true;
  } catch (error) {
    return !(error instanceof TypeError);
  }
}

return { paths: [...builtins.keys()], values: makers.map(String), attempt };
