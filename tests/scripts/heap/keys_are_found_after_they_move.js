const map = new Map(), weak = new WeakMap(), dictionary = {}, keys = [];
for (let id = 0; id < 1200; id++) {
  const key = id % 3 ? { padding: new Array(200) } : () => id;
  keys.push(key);
  map.set(key, { id }).set(`name ${id}`, [id]).set(BigInt(id) << 70n, id);
  weak.set(key, { id });
  dictionary[`name ${id}`] = { id };
  // Replaces older values, and deletes enough for the map to be compacted.
  const older = id >> 1;
  map.set(keys[older], { id: older });
  weak.set(keys[older], { id: older });
  dictionary[`name ${older}`] = { id: older };
  for (const passing of [{}, {}, {}, {}].map((it) => (map.set(it, it), it))) map.delete(passing);
}
const isFound = (key, id) =>
  [map.get(key).id, map.get(`name ${id}`)[0], map.get(BigInt(id) << 70n), weak.get(key).id]
    .concat(dictionary[`name ${id}`].id)
    .every((found) => found === id);
console.log(map.size, keys.every(isFound), new Set(keys).union(new Set(keys)).size); // prints: 3600 true 1200
