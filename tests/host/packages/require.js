// What `require` finds, and what it refuses.
console.log(require("dual"), require("dual/parts/main"), require("legacy"));
console.log(require("./data"), require("app/data") === require("./data.json"));
console.log(require("./first.cjs"), require("./typed.ts").double({ size: 2 }));
const detected = require("#detected");
detected.increment();
console.log(detected);
console.log(require.main === module, module.id, module.loaded, module.exports === exports);
console.log(__filename.slice(__dirname.length + 1), require.resolve("./data").slice(-9));

const before = require("./data");
delete require.cache[require.resolve("./data")];
console.log(before === require("./data"), require("process") === process);

for (const name of ["missing", "./missing", "dual/main.cjs", "#missing", "./waits.mjs", "node:nope"]) {
  try {
    require(name);
  } catch (error) {
    console.log(name, error.code);
  }
}
import("./detected.js").then((namespace) => console.log(namespace.count));
