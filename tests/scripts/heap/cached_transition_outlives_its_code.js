// Only the cache holds each new shape until the second call, and then only the object does.
const objects = Array.from({ length: 150 }, () => ({}));
const adders = objects.map((_, id) => Function("object", `object.key${id} = ${id}`));
for (const add of adders) add({});
for (const [id, object] of objects.entries()) {
  adders[id](object);
  adders[id] = null;
  for (let round = 0; round < 20; round++);
}
console.log(objects.every((object, id) => Object.keys(object)[0] === `key${id}`)); // prints: true
