class Pair {
  constructor(left, right) { this.left = left; this.right = right; }
}
function combine(left, right) {
  const inner = new Pair(left, right);
  const outer = [inner, inner, () => inner];
  const sum = inner.left + inner.right;
  return outer[0] === outer[1] && outer[2]() === inner ? sum : "copied";
}
let last;
for (let round = 0; round < 3000; round++) last = combine(round, 1);
console.log(last); // prints: 3000
console.log(combine("a", "b")); // prints: ab
