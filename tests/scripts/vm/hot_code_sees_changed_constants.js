class Shape { area() { return 1; } }
let scale = 2;
const shape = new Shape();
function total(change) {
  let sum = 0;
  for (let round = 0; round < 20000; round++) {
    if (round === 15000) change();
    sum += shape.area() * scale + ([][0] ?? 0);
  }
  return sum;
}
console.log(total(() => {})); // prints: 40000
console.log(total(() => { scale = 3; })); // prints: 45000
console.log(total(() => { Shape.prototype.area = () => 2; })); // prints: 75000
console.log(total(() => { Array.prototype[0] = 1; })); // prints: 125000
