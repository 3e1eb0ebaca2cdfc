const parent = {};
Object.setPrototypeOf(parent, Object.create(parent)); // throws: TypeError: Cyclic __proto__ value
