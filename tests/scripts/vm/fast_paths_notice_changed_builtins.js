function hot(run) {
  for (let round = 0; round < 3000; round++) run();
  return run();
}
const list = [1, 2, 3];
const copy = () => list.slice(1).constructor.name;
const spread = () => [...list].join();
console.log(hot(copy), hot(spread)); // prints: Array 1,2,3

class Other extends Array {}
Array.prototype.constructor = Other;
console.log(copy()); // prints: Other
Array.prototype.constructor = Array;
console.log(hot(copy)); // prints: Array
Object.defineProperty(Array, Symbol.species, { get: () => Other, configurable: true });
console.log(copy()); // prints: Other

const iterators = Object.getPrototypeOf([].values());
const { next } = iterators;
iterators.next = () => ({ done: true });
console.log(`<${spread()}>`); // prints: <>
iterators.next = next;

const set = new Set([1, 2]);
function sum() {
  let total = 0;
  for (const item of set) total += item;
  return total;
}
console.log(hot(sum)); // prints: 3
Object.getPrototypeOf(set.values()).next = () => ({ done: true });
console.log(sum()); // prints: 0

// Once any prototype has elements, each chain is asked whether it has some.
Object.create([0]);
const middle = {};
const heir = Object.create(middle);
const read = () => heir[0];
console.log(hot(read)); // prints: undefined
Object.setPrototypeOf(middle, Object.getPrototypeOf(Object.create(["inherited"])));
console.log(read()); // prints: inherited

const exported = Object.defineProperty({}, "value", { get: () => 1, configurable: true });
const imported = () => exported.value;
console.log(hot(imported)); // prints: 1
Object.defineProperty(exported, "value", { get: () => 2 });
console.log(imported()); // prints: 2

const promise = Promise.resolve();
const derived = () => promise.then().constructor.name;
console.log(hot(derived)); // prints: Promise
Promise.prototype.constructor = class Later extends Promise {};
console.log(derived()); // prints: Later
