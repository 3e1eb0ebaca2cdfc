const buffer = new ArrayBuffer(8, { maxByteLength: 1 << 20 }), views = [];
for (let round = 0; round < 600; round++) {
  const view = new Uint8Array(buffer);
  view.padding = new Array(400);
  if (round % 7 === 0) views.push(view);
}
buffer.resize(1 << 19);
views[0][70_000] = 9;
console.log(views.every((view) => view.length === 1 << 19 && view[70_000] === 9)); // prints: true
buffer.transfer();
console.log(views.every((view) => view.length === 0)); // prints: true
