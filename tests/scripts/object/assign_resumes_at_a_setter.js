const source = { first: 1, second: 2, third: 3, fourth: 4 };
const target = { set second(value) { source.first = 10; delete source.third; source.fourth = 40; } };
Object.assign(target, source);
console.log(target.first, "third" in target, target.fourth); // prints: 1 false 40

const parent = { inherited: true };
const copy = Object.assign({}, { ["__proto__"]: parent });
console.log(Object.getPrototypeOf(copy) === parent); // prints: true
