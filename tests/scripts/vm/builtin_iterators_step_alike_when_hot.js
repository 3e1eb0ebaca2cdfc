function collect(iterable, meanwhile) {
  const seen = [];
  for (const value of iterable) {
    seen.push(value);
    meanwhile?.();
  }
  return seen;
}
function several(first, second, third) {
  const list = [];
  list.push(first, second, third);
  return [Math.max(first, second, third), Math.min(first, second, third), list.length];
}
const isArray = (value) => Array.isArray(value);
const describe = (value) => Object.prototype.toString.call(value);
for (let round = 0; round < 3000; round++) {
  collect("ab");
  collect(new Uint8Array(2));
  collect([1, 2].entries());
  several(round, 1, 2);
  isArray(round % 2 ? {} : []);
  describe({});
}

console.log(collect("a€😀\ud800").map((it) => it.length)); // prints: [ 1, 1, 2, 1 ]
console.log(collect([7, , 9].entries())); // prints: [ [ 0, 7 ], [ 1, undefined ], [ 2, 9 ] ]
console.log(collect([7, , 9].keys())); // prints: [ 0, 1, 2 ]
console.log(collect(BigInt64Array.of(1n, -2n))); // prints: [ 1n, -2n ]
const buffer = new ArrayBuffer(4, { maxByteLength: 4 });
try {
  collect(new Uint8Array(buffer, 0, 4), () => buffer.resize(2));
} catch (error) {
  console.log(error.name); // prints: TypeError
}
String.prototype[Symbol.iterator] = () => [0].values();
console.log(collect("ab")); // prints: [ 0 ]

console.log(several(-0, 0, -0), several(1, NaN, 2), several(1, 2, 2.5)); // prints: [ 0, -0, 3 ] [ NaN, NaN, 3 ] [ 2.5, 1, 3 ]
console.log(several("3", 1, 2), Math.max(), Math.min()); // prints: [ 3, 1, 3 ] -Infinity Infinity
console.log(isArray(new Proxy([], {})), isArray(new Proxy({}, {})), isArray("")); // prints: true false false
console.log([new Date(), "", Object(1), new Proxy([], {}), new Map()].map(describe).join("")); // prints: [object Date][object String][object Number][object Array][object Map]
