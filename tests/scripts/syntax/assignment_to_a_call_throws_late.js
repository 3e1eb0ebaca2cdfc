const refuses = code => { try { Function(code); return false; } catch { return true; } };
console.log(refuses("f() = 1; f() /= 2; (f()) = 3; f()\n+= 4")); // prints: false
console.log(refuses("f() &&= 1"), refuses("'use strict'; f() = 1")); // prints: true true
console.log(refuses("new f() = 1"), refuses("f?.() = 1"), refuses("a + f() = 1")); // prints: true true true

const target = () => console.log("called"); // prints: called
target() = console.log("never"); // throws: ReferenceError: Invalid left-hand side in assignment
