const operands = [true, false, 3, 0, -2, 1.5, null, undefined, "4", 2147483647];
const operations = ["a + b", "a - b", "a * b", "a / b", "a % b", "+a", "-a", "++a", "--a", "~a"];
let wrong = 0;
for (const operation of operations) {
  // An operand that is boxed takes the general path.
  const reference = new Function("a, b", `[a, b] = [a, b].map(this); return ${operation}`);
  const box = (value) => ({ valueOf: () => value });
  for (const known of [2, 3, 8]) {
    const hot = new Function("a, b", `return ${operation} // ${known}`);
    for (let round = 0; round < 1100; round++) hot(operands[round % known], true);
    for (const a of operands) {
      for (const b of operands) wrong += !Object.is(hot(a, b), reference.call(box, a, b));
    }
  }
}
console.log(wrong); // prints: 0

let count = 0;
for (let round = 0; round < 100000; round++) count += round % 4 === 0;
console.log(count); // prints: 25000
