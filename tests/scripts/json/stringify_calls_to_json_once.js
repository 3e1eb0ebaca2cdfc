// The plain data before the hook is written twice inside the engine, which must not show.
let calls = 0;
const value = { plain: [1, "\ud800\n"], nested: [{ hook: { toJSON: key => key + ++calls } }] };
console.log(JSON.stringify(value)); // prints: {"plain":[1,"\ud800\n"],"nested":[{"hook":"hook1"}]}
