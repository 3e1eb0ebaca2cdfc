// `Reflect.apply` always calls the builtin itself.
const texts = ["", "a", "abc", "Ab", "ab€", "abcabcabc", "x".repeat(1500) + "abc"];
const positions = [undefined, -9, -1, 0, 1, 2, 3, 9, 2000, 1.5];
const lists = [[], [1, "ab", , texts, 0, -0, NaN], Array.from({ length: 40 }, (_, index) => index)];
let compared = 0;
function compare(receiver, name, first, second) {
  const quick = String(receiver[name](first, second));
  const general = String(Reflect.apply(receiver[name], receiver, [first, second]));
  if (quick !== general) console.log(name, receiver, first, second, quick, general);
  compared++;
}
for (const position of positions) {
  for (const text of texts) {
    for (const name of ["indexOf", "includes", "startsWith", "endsWith", "toLowerCase", "toUpperCase"]) {
      for (const needle of ["", "a", "bc", "€"]) compare(text, name, needle, position);
    }
    for (const name of ["slice", "substr", "substring"]) {
      for (const end of positions) compare(text, name, position, end);
    }
  }
  for (const list of lists) {
    for (const end of positions) compare(list, "slice", position, end);
    for (const wanted of [0, 1, 33, "ab", texts, undefined, NaN]) {
      compare(list, "indexOf", wanted, position);
      compare(list, "includes", wanted, position);
    }
  }
}
console.log(compared); // prints: 4500

// Short text is compared a word at a time.
let equal = 0;
for (let length = 1; length < 20; length++) {
  const text = "abcdefghijklmnopqrstuvwxyz".slice(0, length);
  for (let at = 0; at <= length; at++) equal += text === [...text].map((it, index) => (index === at ? "_" : it)).join("");
}
console.log(equal); // prints: 19

const ends = [-4, -3, -1, 0, 1, 2, 3].map((offset) => String([1, , 3].at(offset)));
console.log(ends.join()); // prints: undefined,1,3,1,undefined,3,undefined
console.log(Array.prototype.at.call({ 0: "past the length", length: 0 }, 0)); // prints: undefined

const numerals = ["12", " -0 ", "0x1f", "1e3px", "", "€1"];
const read = (text) => [Number(text), parseFloat(text), parseInt(text), parseInt(text, 16), parseInt(text, 1)];
for (const text of numerals) console.log(...read(text));
// prints: 12 12 12 18 NaN
// prints: -0 -0 -0 -0 NaN
// prints: 31 0 31 31 NaN
// prints: NaN 1000 1 483 NaN
// prints: 0 NaN NaN NaN NaN
// prints: NaN NaN NaN NaN NaN
console.log(parseInt("11", "2"), parseInt("11", 2.5), typeof new Number("1")); // prints: 3 3 object
