function descend(depth) { return depth ? descend(depth - 1) : new Error("deep"); }
const frameCount = () => descend(20).stack.split("\n").length - 1;
console.log(frameCount()); // prints: 10
Error.stackTraceLimit = 3;
console.log(frameCount()); // prints: 3
Error.stackTraceLimit = -1;
console.log(frameCount()); // prints: 0
Error.stackTraceLimit = Infinity;
console.log(frameCount() > 20); // prints: true
Error.stackTraceLimit = "none";
console.log(descend(0).stack); // prints: undefined
