const { promise, resolve } = Promise.withResolvers();
let order = "";
promise.then(() => (order += "a"));
(async () => { await promise; order += "b"; })();
promise.then(() => (order += "c"));
promise.then(() => console.log(order)); // prints: abc
resolve();
