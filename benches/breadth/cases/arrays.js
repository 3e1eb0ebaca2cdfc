// Arrays and typed arrays.
import { numbers, records, words } from "../helpers.js";

export function arrayPushPop(size) {
  const stack = [];
  return () => {
    for (let i = 0; i < size; i++) stack.push(i);
    let total = 0;
    while (stack.length > 0) total += stack.pop();
    return total;
  };
}

export function arrayQueue(size) {
  const list = numbers(size);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += list.push(list.shift());
    return total;
  };
}

export function arrayIndex(size) {
  const list = numbers(size);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += list[i];
    return total;
  };
}

export function arrayMap(size) {
  const list = numbers(size);
  return () => list.map((item) => item * 2).at(-1);
}

export function arrayFilter(size) {
  const list = numbers(size);
  return () => list.filter((item) => item % 2 === 0).length;
}

export function arrayReduce(size) {
  const list = numbers(size);
  return () => list.reduce((total, item) => total + item, 0);
}

export function arrayFind(size) {
  const list = records(size);
  return () => list.find((record) => record.id === size - 1).id;
}

export function arrayIndexOf(size) {
  const list = numbers(size);
  return () => list.indexOf(list[size - 1]);
}

export function arraySort(size) {
  const list = numbers(size);
  return () => list.slice().sort((a, b) => a - b)[1];
}

export function arraySortStrings(size) {
  const list = words(size);
  return () => list.slice().sort()[1].length;
}

export function arraySlice(size) {
  const list = numbers(size);
  return () => list.slice(1).length;
}

export function arrayConcat(size) {
  const list = numbers(size);
  return () => list.concat(list).length;
}

export function arraySplice(size) {
  const list = numbers(size);
  return () => list.splice(size >> 1, 1, 7, 8).length + list.pop();
}

export function arraySpread(size) {
  const list = numbers(size);
  return () => [0, ...list].length;
}

export function arrayReverse(size) {
  const list = numbers(size);
  return () => list.reverse()[0];
}

export function arrayFlatMap(size) {
  const list = numbers(size);
  return () => list.flatMap((item) => [item, item]).length;
}

export function arrayJoin(size) {
  const list = words(size);
  return () => list.join(", ").length;
}

export function arrayFill(size) {
  return () => new Array(size).fill(1).length;
}

export function typedArrayIndex(size) {
  const list = Float64Array.from(numbers(size));
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += (list[i] += 0.5);
    return total;
  };
}

export function typedArraySort(size) {
  const list = Int32Array.from(numbers(size));
  return () => list.slice().sort()[1];
}

export function dataView(size) {
  const view = new DataView(Int32Array.from(numbers(size)).buffer);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += view.getUint16(i * 4);
    return total;
  };
}
