const date = new Date(NaN);
console.log(date.setUTCMonth(1)); // prints: NaN
date.setUTCFullYear(2024, 1, 30);
console.log(date.toISOString()); // prints: 2024-03-01T00:00:00.000Z
new Date(8.64e15 + 1).toISOString(); // throws: RangeError: Invalid time value
