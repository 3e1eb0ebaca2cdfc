const hot = /b/;
for (let round = 0; round < 3; round++) "abc".replace(hot, "x");
for (const name of ["match", "replace", "search"]) {
  const original = RegExp.prototype[Symbol[name]];
  RegExp.prototype[Symbol[name]] = () => `my ${name}`;
  console.log("abc"[name](hot, "x"));
  RegExp.prototype[Symbol[name]] = original;
}
// prints: my match
// prints: my replace
// prints: my search

// The replacement is converted before `exec` is looked up.
const meddler = { toString: () => ((hot.exec = () => null), "x") };
console.log("abc".replace(hot, meddler)); // prints: abc
