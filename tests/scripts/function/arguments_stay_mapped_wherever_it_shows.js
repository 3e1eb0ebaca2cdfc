const meddler = { apply(_, list) { list[0] = "changed"; throw list; } };
const outcome = (run) => { try { return run("given"); } catch (list) { return list[0]; } };

console.log(outcome(function (first) { first; return meddler.apply(this, arguments); })); // prints: changed
console.log(outcome(function (first) { try { return meddler.apply(this, arguments); } catch { return first; } })); // prints: changed
console.log(outcome(function (unused) { outcome(() => 0); const list = arguments; list[0] = 5; return arguments[0]; })); // prints: 5

let read;
outcome(function (first) { read = () => first; return meddler.apply(this, arguments); });
console.log(read()); // prints: changed
console.log((function (first) { first = 2; return Array.of.apply(null, arguments); })(1)); // prints: [ 2 ]
