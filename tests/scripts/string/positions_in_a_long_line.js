// Neither a function's locations nor a line's columns are read from their start.
const statements = 'x = "\u20ac";'.repeat(500);
const { stack } = (0, eval)(`var x;${statements}new Error()`);
console.log(stack.split("\n")[1].match(/:(\d+:\d+)\)$/)[1]); // prints: 1:4007
