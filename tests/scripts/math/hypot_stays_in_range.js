console.log(Math.hypot(3 * 2 ** 1000, 4 * 2 ** 1000) === 5 * 2 ** 1000); // prints: true
console.log(Math.hypot(NaN, Infinity), Math.hypot(NaN, 0), Math.hypot()); // prints: Infinity NaN 0
