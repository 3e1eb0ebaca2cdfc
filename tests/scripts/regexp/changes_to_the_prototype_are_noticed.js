const mask = () => "aa".replace(/a/g, "b");
console.log(mask()); // prints: bb
RegExp.prototype.unrelated = 1;
console.log(mask()); // prints: bb
const exec = RegExp.prototype.exec;
RegExp.prototype.exec = () => null;
console.log(mask()); // prints: aa
RegExp.prototype.exec = exec;
Object.defineProperty(RegExp.prototype, "global", { get: () => false });
console.log(mask()); // prints: ba
delete RegExp.prototype.global;
console.log(mask()); // prints: ba
