let asked = 0;
Object.defineProperty(Promise, Symbol.species, { get() { asked++; return this; } });
Promise.all([1, 2]);
console.log(asked); // prints: 2
