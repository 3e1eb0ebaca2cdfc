// Each method is called from a site that has grown hot on plain arrays, and then meets the unusual.
const methods = ["forEach", "map", "filter", "some", "every", "find", "findIndex", "reduce"];
class List extends Array {}
const holey = () => Object.assign(Array(6), { 0: 1, 2: 3, 3: 4 });
const arrays = [
  () => [],
  () => [7],
  () => [1, 2, 3, 4, 5],
  () => [1.5, "two", null, {}],
  () => [1, , 3, , 5],
  () => [, 2, 3],
  holey,
  () => List.of(1, 2, 3),
  () => Object.freeze([1, 2, 3]),
  () => Object.assign([1, 2, 3], { constructor: List }),
];
const meddlers = [
  () => {},
  (array) => Reflect.set(array, "length", 2),
  (array) => array.length < 9 && Reflect.set(array, array.length, 9),
  (array) => Reflect.deleteProperty(array, 2),
  (array) => Reflect.defineProperty(array, 2, { get: () => "got", configurable: true }),
  () => (Array.prototype[1] = "inherited"),
  () => {
    throw new RangeError("stop");
  },
];

function outcome(call, array, meddle, extra) {
  const seen = [];
  try {
    const result = call(array, seen, meddle, extra);
    const kind = result?.constructor.name;
    return JSON.stringify([seen, result, kind, result?.length, Object.keys(result ?? {})]);
  } catch (error) {
    return JSON.stringify([seen, error.message, error.stack.split("\n")[3]]);
  } finally {
    Array.prototype.length = 0;
  }
}

let compared = 0;
for (const method of methods) {
  for (const second of ["", ", extra"]) {
    const make = (salt) =>
      new Function(
        "array, seen, meddle, extra",
        `"use strict";
        return array.${method}(function (first, second, third, fourth) {
          if (seen) seen[seen.length] = [this, first, second, third === array, fourth === array];
          if (meddle) meddle(array);
          return ${method === "reduce" ? "first + second" : method === "every" ? "first !== 4" : "first > 2"};
        }${second}); // ${salt}`,
      );
    const cold = make("cold");
    for (const meddle of meddlers) {
      const hot = make(compared);
      for (let round = 0; round < 1100; round++) {
        hot([3], round % 99 ? null : [], round % 99 ? null : meddlers[0], 10);
      }
      for (const array of arrays) {
        const [got, wanted] = [hot, cold].map((call) => outcome(call, array(), meddle, 10));
        if (got !== wanted) console.log(method, got, wanted);
        compared++;
      }
    }
  }
}
console.log(compared); // prints: 1120

const visit = (array, hidden) =>
  array.map((item) => {
    if (item !== "trace") return item;
    const error = {};
    Error.captureStackTrace(error, hidden);
    return error.stack.match(/at [\w.]+(?= \()/g).slice(0, 2).join(", ");
  });
const trace = (hidden) => visit([1, "trace"], hidden)[1];
for (let round = 0; round < 3000; round++) visit([1, 2, "three"]);
console.log(trace()); // prints: at Array.map, at visit
console.log(trace(Array.prototype.map)); // prints: at visit, at trace

Object.defineProperty(Array, Symbol.species, { value: List });
console.log(visit([1]) instanceof List); // prints: true
