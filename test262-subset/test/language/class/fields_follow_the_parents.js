/*---
description: A subclass adds its fields when super() returns
includes: [warm.js]
---*/
class Point { x = 1; constructor() { this.y = 2; } }
class Pixel extends Point { colour = this.y + 1; constructor() { super(); this.alpha = 4; } }
const pixel = warm(() => new Pixel());
assert.compareArray(Object.keys(pixel), ["x", "y", "colour", "alpha"]);
assert.compareArray(Object.values(pixel), [1, 2, 3, 4]);
