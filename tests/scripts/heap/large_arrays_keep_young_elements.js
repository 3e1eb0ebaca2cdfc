// A large array logs the places that change, which must stay right however its elements then move.
const boxes = Array.from({ length: 300 }, (_, id) => ({ id }));
const ids = boxes.map((box) => box.id);
let seed = 1, next = 300;
const random = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
const changes = [
  (list, item, at) => (list[at] = item),
  (list, item) => list.push(item),
  (list, item) => (list.shift(), list.push(item)),
  (list, item) => list.unshift(item),
  (list, item, at) => ((list[at] = item), list.splice(at >> 1, 2)),
  (list, item, at) => list.splice(at, 0, item, item),
  (list, item, at) => ((list[at] = item), list.copyWithin(5, at, at + 3)),
  (list, item, at) => ((list[0] = item), at % 8 || list.reverse()),
  (list, item, at) => list.fill(item, at, at + 4),
];
for (let round = 0; round < 1500; round++) {
  const change = changes[random(changes.length)], at = random(ids.length), id = next++;
  change(boxes, { id, padding: new Array(200) }, at);
  change(ids, id, at);
}
console.log(boxes.length === ids.length && boxes.every((box, at) => box.id === ids[at])); // prints: true
