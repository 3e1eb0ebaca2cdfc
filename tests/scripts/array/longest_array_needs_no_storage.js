const longest = new Array(2 ** 32 - 1).fill(7, -2);
console.log(longest.slice(-3).join()); // prints: ,7,7
longest.push(8); // throws: RangeError: Invalid array length
