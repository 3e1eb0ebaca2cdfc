for (var key = "none" in {});
console.log(key); // prints: none
for (var key = ["a" in { a: 1 }, `${key}`].join() in (console.log(key), { b: 1 })); // prints: true,none
console.log(key); // prints: b
for (var count = { in: 2 }.in; count; count--);
for (var found = key ? "a" in { a: 1 } : false; count < 1; count++) console.log(found); // prints: true

const refuses = code => { try { Function(code); return false; } catch { return true; } };
console.log(refuses("for (var a = 0 in {};;);"), refuses("for (var a = 0 in {}; a);")); // prints: true true
console.log(refuses("for (var a = 0 in ;);"), refuses("for (var a = 0 in);")); // prints: true true
console.log(refuses("'use strict'; for (var a = 0 in {});")); // prints: true
