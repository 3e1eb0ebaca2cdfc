const object = {};
const keys = () => [object, NaN, -0, 2.5, "ab".repeat(2), "é" + "x".repeat(30), 10n ** 30n, null];
for (const padding of [0, 1, 100]) {
  const map = new Map(keys().map((key, index) => [key, index]));
  for (let index = 0; index < padding; index++) map.set(`extra ${index}`, index);
  const found = keys().map((key) => map.get(key));
  const absent = [{}, "abac", 10n, 1, undefined].some((key) => map.has(key));
  console.log(found.join(""), absent, keys().every((key) => map.delete(key)), map.size);
}
// prints: 01234567 false true 0
// prints: 01234567 false true 1
// prints: 01234567 false true 100
