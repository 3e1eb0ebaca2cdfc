console.log(parseInt(12.9), parseInt(12.9, 16)); // prints: 12 18
console.log(parseInt(5e-7), parseInt(3e21)); // prints: 5 3
console.log(Object.is(parseInt(-0.5), -0), Object.is(parseFloat(-0), 0)); // prints: true true
