for (const size of [0, 3, 255, 256, 257, 600]) {
  const items = Array.from({ length: size }, (_, index) => index);
  const [set, wanted] = [new Set(items), ["first", ...items, "last"].join()];
  for (const iterable of [set, set.values(), items.values(), Int32Array.from(items)]) {
    const spread = ["first", ...iterable, "last"];
    if (spread.join() !== wanted) console.log(size, spread.length);
  }
}

const holey = Object.setPrototypeOf([1, , 3], Object.assign([], { 1: "inherited" }));
console.log([...holey.values()].join()); // prints: 1,inherited,3
console.log([...holey].join()); // prints: 1,inherited,3
console.log([..."a😀b"].length); // prints: 3
