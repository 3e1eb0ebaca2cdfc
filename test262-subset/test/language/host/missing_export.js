/*---
description: An import that nothing exports fails before any code runs
flags: [module]
negative:
  phase: resolution
  type: SyntaxError
---*/
import { Circle } from "./missing_export.js";
throw new Test262Error("the module ran");
