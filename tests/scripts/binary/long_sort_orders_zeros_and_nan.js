const numbers = new Float32Array(300000).fill(1);
numbers.set([NaN, 0, -0, -Infinity, 2], 1000);
numbers.sort();
console.log(numbers[0], 1 / numbers[1], 1 / numbers[2]); // prints: -Infinity -Infinity Infinity
console.log(numbers.slice(-3).join()); // prints: 1,2,NaN
