// The default order is that of code units, whatever prefix the texts share and however wide they are.
let seed = 1;
const pick = (count) => (seed = (seed * 48271) % 2147483647) % count;
const units = ["\0", "a", "b", "\xfe", "\xff", "\u0100", "\ud800", "\uffff"];
const byUnits = (left, right) => (left < right ? -1 : left > right ? 1 : 0);

let mismatches = 0;
for (const prefix of ["", "id", "\u4e00", "x".repeat(60), "x".repeat(70)]) {
  for (const variety of [2, 3, 8]) {
    const tail = () => Array.from({ length: pick(12) }, () => units[pick(variety)]).join("");
    const texts = Array.from({ length: 60 }, () => prefix + tail());
    if (texts.toSorted().join() !== texts.toSorted(byUnits).join()) mismatches++;
  }
}
console.log(mismatches); // prints: 0

const alike = [2, "1", 1, [1], "10"].sort();
console.log(JSON.stringify(alike)); // prints: ["1",1,[1],"10",2]
