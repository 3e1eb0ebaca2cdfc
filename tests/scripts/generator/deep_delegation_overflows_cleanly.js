function* descend() { yield* descend(); }
descend().next(); // throws: RangeError: Maximum call stack size exceeded
