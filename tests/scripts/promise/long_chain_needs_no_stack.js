const { promise, resolve } = Promise.withResolvers();
let last = promise;
for (let round = 0; round < 5000; round++) last = last.then((count) => count + 1);
last.then((count) => console.log(count)); // prints: 5000
resolve(0);
