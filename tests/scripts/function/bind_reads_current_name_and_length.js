function add(left, right, carry) {}
console.log(add.bind(null, 1).name, add.bind(null, 1).length); // prints: bound add 2
Object.defineProperties(add, { name: { value: "sum" }, length: { value: Infinity } });
console.log(add.bind(null, 1).name, add.bind(null, 1).length); // prints: bound sum Infinity
