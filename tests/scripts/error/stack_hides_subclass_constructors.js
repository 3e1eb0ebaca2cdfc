class Base extends Error {}
class Derived extends Base {
  constructor(message) { super(message); this.name = "Derived"; }
}
function make() { return new Derived("broken"); }
const lines = make().stack.split("\n");
console.log(lines[0]); // prints: Derived: broken
console.log(lines[1].startsWith("    at make (")); // prints: true
