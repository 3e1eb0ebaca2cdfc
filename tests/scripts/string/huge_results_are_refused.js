const messageOf = build => { try { build(); } catch (error) { return error.message; } };
console.log(messageOf(() => "ab".repeat(2 ** 29))); // prints: Invalid string length
console.log(messageOf(() => "a".padStart(2 ** 40))); // prints: Invalid string length
console.log("".repeat(2 ** 40).length); // prints: 0
"a".repeat(-1); // throws: RangeError: Invalid count value: -1
