// Objects without classes: literals, spread, prototypes, accessors and `this`.
// Watch it run with `joke -T examples/objects.js`.

// A spread copies own properties, and a later one wins.
const defaults = { colour: "black", width: 1 };
const pen = { ...defaults, width: 3 };
console.log(pen); // prints: { colour: 'black', width: 3 }

// An object inherits from its prototype. Methods and accessors get the heir as `this`.
const shape = {
  get area() {
    return this.width * this.height;
  },
  set side(length) {
    this.width = this.height = length;
  },
  describe() {
    return `${this.width} by ${this.height}`;
  },
};
const tile = { __proto__: shape, width: 2, height: 3 };
console.log(tile.describe(), tile.area); // prints: 2 by 3 6

tile.side = 5;
console.log(tile.area, Object.keys(tile)); // prints: 25 [ 'width', 'height' ]

// The call chooses `this`, unless the function is bound.
const describeDoor = shape.describe.bind({ width: 1, height: 2 });
console.log(describeDoor()); // prints: 1 by 2

// Any ordinary function can construct: `new` makes an object that inherits its `prototype`.
function Countdown(start) {
  this.start = start;
}
Countdown.prototype[Symbol.iterator] = function* () {
  for (let left = this.start; left > 0; left--) yield left;
};
console.log([...new Countdown(3)]); // prints: [ 3, 2, 1 ]

// A frozen object refuses to change.
try {
  Object.defineProperty(Object.freeze(pen), "width", { value: 9 });
} catch (error) {
  console.log(error.name); // prints: TypeError
}
