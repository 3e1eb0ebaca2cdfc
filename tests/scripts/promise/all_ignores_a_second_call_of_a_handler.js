let handler;
const input = Promise.resolve();
input.then = (onFulfilled) => { handler = onFulfilled; handler("first"); handler("second"); };
Promise.all([input]).then((results) => {
  results.length = 0;
  handler("third");
  console.log(results.length); // prints: 0
});
