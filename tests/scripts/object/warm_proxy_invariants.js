// A trap that has often been believed is still checked once its target has been fixed.
const fixes = [
  Object.freeze,
  (target) => Object.defineProperty(target, "x", { writable: false, configurable: false }),
  (target) => Object.defineProperty(Object.seal(target), "x", { writable: false }),
  (target) => Object.freeze(Object.defineProperty(target, "x", { writable: false })),
];
const dictionary = () => {
  const target = { gone: 0, x: 1, y: 2 };
  delete target.gone;
  return target;
};
const read = (proxy) => proxy.x;

let refusals = 0;
for (const make of [() => ({ x: 1 }), dictionary, () => Object.assign([], { x: 1 })]) {
  for (const fix of fixes) {
    const target = make();
    const proxy = new Proxy(target, { get: () => 2 });
    for (let round = 0; round < 300; round++) read(proxy);
    fix(target);
    try {
      read(proxy);
    } catch (error) {
      refusals += error instanceof TypeError;
    }
  }
}
console.log(refusals); // prints: 12

const parent = new Proxy({}, { get: (_, key, receiver) => [typeof key, key, receiver === child] });
const child = Object.create(parent);
console.log(child[4294967294].join(), child.name.join()); // prints: string,4294967294,true string,name,true
