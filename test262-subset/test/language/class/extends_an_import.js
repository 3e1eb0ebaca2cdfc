/*---
description: A class extends one from another module
flags: [module]
---*/
import { Shape } from "./shape_FIXTURE.js";
class Square extends Shape { sides = 4; }
assert.sameValue(new Square().describe(), "4 sides");
