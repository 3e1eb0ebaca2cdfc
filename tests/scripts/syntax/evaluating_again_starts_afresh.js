const tag = (strings) => strings;
const source = "tag`a`";
console.log(eval(source) === eval(source)); // prints: false
const read = (x) => eval("x");
const other = (y, x) => eval("x");
console.log(read(1), read(2), other(3, 4)); // prints: 1 2 4
const strict = () => { "use strict"; return eval("(function () { return this; })()"); };
const sloppy = () => eval("(function () { return this; })()");
console.log(typeof strict(), typeof sloppy()); // prints: undefined object
console.log(eval("() => '\ud800'").toString().length, eval("() => '\\uD800'").toString().length); // prints: 9 14
