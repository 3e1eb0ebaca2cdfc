// Objects, maps, sets and JSON.
import { dictionary, numbers, records, times, words } from "../helpers.js";

export function objectLiteral(size) {
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += ({ x: i, y: 1, z: 2 }).x;
    return total;
  };
}

export function objectSpread(size) {
  const list = records(size);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += ({ ...list[i], active: true }).id;
    return total;
  };
}

export function objectAssign(size) {
  const list = records(size);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += Object.assign({}, list[i]).id;
    return total;
  };
}

export function objectKeys(size) {
  const object = dictionary(size);
  return () => Object.keys(object).length;
}

export function objectEntries(size) {
  const object = dictionary(size);
  return () => Object.values(Object.fromEntries(Object.entries(object))).length;
}

export function objectHasOwn(size) {
  const object = dictionary(size);
  const list = words(size);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += Object.hasOwn(object, list[i]) ? 1 : 0;
    return total;
  };
}

export function objectDelete(size) {
  const object = dictionary(size);
  const list = words(size);
  return times(size, (i) => {
    delete object[list[i]];
    return (object[list[i]] = i);
  });
}

export function mapSet(size) {
  const list = words(size);
  return () => list.reduce((map, word, i) => map.set(word, i), new Map()).size;
}

export function mapGet(size) {
  const list = words(size);
  const map = new Map(list.map((word, i) => [word, i]));
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += map.get(list[i]);
    return total;
  };
}

export function mapIterate(size) {
  const map = new Map(numbers(size).entries());
  return () => {
    let total = 0;
    for (const [key, value] of map) total += key + value;
    return total;
  };
}

export function setBuild(size) {
  const list = numbers(size);
  return () => new Set(list).size;
}

export function setHas(size) {
  const set = new Set(numbers(size));
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += set.has(i) ? 1 : 0;
    return total;
  };
}

export function weakMap(size) {
  const list = records(size);
  const map = new WeakMap();
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += map.set(list[i], i).get(list[i]);
    return total;
  };
}

export function jsonParse(size) {
  const text = JSON.stringify(records(size));
  return () => JSON.parse(text).length;
}

export function jsonStringify(size) {
  const list = records(size);
  return () => JSON.stringify(list).length;
}
