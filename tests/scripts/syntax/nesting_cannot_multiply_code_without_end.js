const withs = (depth, uses) => "with ({}) ".repeat(depth) + `{ ${"Math;".repeat(uses)} }`;
console.log(typeof (0, eval)(withs(3, 1000))); // prints: object
try {
  (0, eval)(withs(100, 5000));
} catch (error) {
  console.log(error.name, error.message); // prints: SyntaxError Source text is too complex: its nesting multiplies the work of compiling it
}
