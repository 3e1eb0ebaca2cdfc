const holder = { [Symbol.for("kept" + 1)]: "found", [Symbol.for(7)]: "index" };
for (let round = 0; round < 300; round++) Symbol.for("dropped".repeat(5000) + round);
console.log(holder[Symbol.for("kept1")], holder[Symbol.for("7")]); // prints: found index
console.log(Symbol.keyFor(Symbol.for(7)), Symbol.keyFor(Symbol("7"))); // prints: 7 undefined
