// Inputs and loops that the cases share. Every script gets a copy of each.

export function numbers(size) {
  return Array.from({ length: size }, (_, i) => (i * 7919) % 10007);
}

export function words(size) {
  return numbers(size).map((number) => `word${number}`);
}

export function records(size) {
  return words(size).map((name, id) => ({ id, name, active: id % 3 === 0 }));
}

export function dictionary(size) {
  return Object.fromEntries(words(size).map((word, i) => [word, i]));
}

/** A round that adds up `step(i)` for each `i` below `size`. */
export function times(size, step) {
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += step(i);
    return total;
  };
}

/** A root class, and an instance of a class `depth` levels below it. */
export function hierarchy(depth) {
  class Root {
    next(value) {
      return value + 1;
    }
  }
  let Leaf = Root;
  for (let level = 0; level < depth; level++) Leaf = class extends Leaf {};
  return { Root, leaf: new Leaf() };
}
