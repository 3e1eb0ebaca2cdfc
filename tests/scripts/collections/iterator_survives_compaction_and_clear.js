const set = new Set();
for (let number = 0; number < 100; number++) set.add(number);
const values = set.values();
for (let step = 0; step < 10; step++) values.next();
for (let number = 1; number < 90; number++) set.delete(number);
console.log(values.next().value); // prints: 90
set.clear();
set.add("after");
console.log(values.next().value); // prints: after
