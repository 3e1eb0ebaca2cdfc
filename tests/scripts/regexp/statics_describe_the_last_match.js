/(b)(x)?(c)/.test("abcd");
/z/.test("no match");
console.log([RegExp.$1, RegExp.$2, RegExp.lastParen, RegExp.lastMatch].join()); // prints: b,,c,bc
console.log([RegExp.leftContext, RegExp.rightContext, RegExp.input].join()); // prints: a,d,abcd
