// Calls, classes, control flow and other syntax.
import { dictionary, hierarchy, numbers, records, times } from "../helpers.js";

export function methodDepth1(size) {
  const { leaf } = hierarchy(1);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += leaf.next(i);
    return total;
  };
}

export function methodDepth20(size) {
  const { leaf } = hierarchy(20);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += leaf.next(i);
    return total;
  };
}

export function instanceofDepth1(size) {
  const { Root, leaf } = hierarchy(1);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += leaf instanceof Root ? 1 : 0;
    return total;
  };
}

export function instanceofDepth20(size) {
  const { Root, leaf } = hierarchy(20);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += leaf instanceof Root ? 1 : 0;
    return total;
  };
}

export function classConstruct(size) {
  class Point {
    constructor(x, y) {
      this.x = x;
      this.y = y;
    }
  }
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += new Point(i, 1).x;
    return total;
  };
}

export function classFields(size) {
  class Item {
    count = 1;
    name = "item";
  }
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += new Item().count;
    return total;
  };
}

export function superCall(size) {
  const { Root } = hierarchy(0);
  class Child extends Root {
    next(value) {
      return super.next(value) + 1;
    }
  }
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += new Child().next(i);
    return total;
  };
}

export function privateField(size) {
  class Counter {
    #count = 0;
    bump() {
      return ++this.#count;
    }
  }
  const counter = new Counter();
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += counter.bump();
    return total;
  };
}

export function accessors(size) {
  const box = {
    stored: 0,
    get value() { return this.stored; },
    set value(value) { this.stored = value; },
  };
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += (box.value = box.value ^ i);
    return total;
  };
}

export function polymorphicRead(size) {
  const shapes = [{ x: 1 }, { a: 0, x: 2 }, { b: 0, x: 3 }, { c: 0, d: 0, x: 4 }];
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += shapes[i & 3].x;
    return total;
  };
}

export function closures(size) {
  const adder = (left) => (right) => left + right;
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += adder(i)(1);
    return total;
  };
}

export function recursion(size) {
  const count = (n) => (n < 2 ? 1 : count(n >> 1) + count(n - (n >> 1)));
  return () => count(size);
}

export function restParameters(size) {
  const count = (...items) => items.length;
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += count(i, 1, 2);
    return total;
  };
}

export function argumentsObject(size) {
  function last() {
    return arguments[arguments.length - 1];
  }
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += last(1, 2, i);
    return total;
  };
}

export function defaultParameters(size) {
  const scale = (value, factor = 2) => value * factor;
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += scale(i);
    return total;
  };
}

export function callAndApply(size) {
  const add = (a, b) => a + b;
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += add.call(null, i, 1) + add.apply(null, [i, 2]);
    return total;
  };
}

export function boundCall(size) {
  const increment = ((a, b) => a + b).bind(null, 1);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += increment(i);
    return total;
  };
}

export function spreadCall(size) {
  const list = numbers(size);
  return () => Math.max(...list);
}

export function destructureArray(size) {
  return times(size, (i) => {
    const [first, second] = [i, 1];
    return first + second;
  });
}

export function destructureObject(size) {
  const list = records(size);
  return () => list.reduce((total, { id, name }) => total + id + name.length, 0);
}

export function optionalChain(size) {
  const options = [{ limits: { depth: 3 } }, {}];
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += options[i & 1].limits?.depth ?? 1;
    return total;
  };
}

export function exceptions(size) {
  return times(size, (i) => {
    try {
      throw new Error("failed");
    } catch (error) {
      return error.message.length + i;
    }
  });
}

export function forOf(size) {
  const list = numbers(size);
  return () => {
    let total = 0;
    for (const item of list) total += item;
    return total;
  };
}

export function forIn(size) {
  const object = dictionary(size);
  return () => {
    let total = 0;
    for (const key in object) total += object[key];
    return total;
  };
}

export function generator(size) {
  function* count() {
    for (let i = 0; i < size; i++) yield i;
  }
  return () => [...count()].length;
}

export function customIterator(size) {
  const range = {
    [Symbol.iterator]() {
      let i = 0;
      return { next: () => ({ done: i === size, value: i++ }) };
    },
  };
  return () => Array.from(range).length;
}

export function awaitLoop(size) {
  return async () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += await i;
    return total;
  };
}

export function promiseChain(size) {
  const list = numbers(size);
  return () => list.reduce((chain, item) => chain.then((sum) => sum + item), Promise.resolve(0));
}

export function promiseAll(size) {
  const list = numbers(size);
  return async () => (await Promise.all(list.map(async (item) => item))).length;
}

export function proxyGet(size) {
  const proxy = new Proxy({ x: 1 }, { get: (target, key) => target[key] });
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += proxy.x;
    return total;
  };
}
