// A proxy keeps every method on its general path, so it is the reference for a plain array.
let seed = 1;
const random = bound => (seed = seed * 48271 % 2147483647) % bound;
const operands = [0, 1, 2, 3, 5, 9, -1, -2, -7, 1.5, -0, NaN, Infinity, undefined, null, "2"];
const methods = `at concat copyWithin fill flat includes indexOf join lastIndexOf pop push reverse
  shift slice splice toReversed toSpliced unshift`.split(/\s+/);
const show = value => Array.isArray(value) ? `${Object.keys(value)}|${value}` : String(value);

const plain = [], general = new Proxy([], {});
let disagreements = 0;
for (let round = 0; round < 1500; round++) {
  const method = methods[random(methods.length)];
  const args = Array.from({ length: random(6) }, () => operands[random(operands.length)]);
  if (show(plain[method](...args)) !== show(general[method](...args))) disagreements++;
  if (show(plain) !== show(general)) disagreements++;
  const hole = random(60);
  delete plain[hole], delete general[hole];
}
console.log(disagreements); // prints: 0
