const list = [1];
list.push([2, list], 3);
console.log(list.join("-")); // prints: 1-2,-3

// An exception must not leave the array marked as being joined.
const touchy = [{ toString() { throw new Error("no"); } }];
try { touchy.join(); } catch { touchy[0] = "fine"; }
console.log(touchy.join()); // prints: fine
