function inner(fails) { return fails ? new Error().stack : ""; }
function middle(fails) { return inner(fails); }
function outer(fails) { return middle(fails); }
let stack;
for (let round = 0; round < 3000; round++) stack = outer(round % 3 === 2);
const names = stack.split("\n").slice(1, 4).map((line) => line.trim().split(" ")[1]);
console.log(names.join()); // prints: inner,middle,outer
