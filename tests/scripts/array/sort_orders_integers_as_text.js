const numbers = [10, 9, 1, 100, -1, -10, -2, 0, 2147483647, -2147483648, undefined, 21];
console.log(numbers.sort().join()); // prints: -1,-10,-2,-2147483648,0,1,10,100,21,2147483647,9,
