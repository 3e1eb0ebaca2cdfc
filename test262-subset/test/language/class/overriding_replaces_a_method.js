/*---
description: One call site reaches each class's own method, even after it is replaced
includes: [warm.js]
---*/
class Shape { sides() { return 0; } }
const classes = [3, 4, 5, 6, 7, 8].map(count => class extends Shape { sides() { return count; } });
const shapes = [Shape, ...classes].map(Class => new Class());
const count = () => shapes.map(shape => shape.sides());
assert.compareArray(warm(count), [0, 3, 4, 5, 6, 7, 8]);
delete classes[0].prototype.sides;
Shape.prototype.sides = () => 1;
assert.compareArray(count(), [1, 1, 4, 5, 6, 7, 8]);
