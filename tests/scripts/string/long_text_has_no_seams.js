// Long text is worked on in pieces. Each shift puts another part of the pattern at a piece's end.
let agrees = true;
for (let shift = 0; shift < 14; shift++) {
  const padding = "a".repeat(2 ** 14 - 13 + shift);
  const tail = "\u{1f600}\u20ac%\u{1f600}";
  agrees &&= encodeURI(padding + tail) === padding + encodeURI(tail);
  agrees &&= decodeURI(padding + encodeURI(tail)) === padding + tail;
  agrees &&= unescape(padding + escape(tail)) === padding + tail;
  agrees &&= JSON.stringify(padding + tail + "\n") === `"${padding}${tail}\\n"`;
  agrees &&= (padding + "a".repeat(7) + tail).isWellFormed();
}
console.log(agrees); // prints: true

const dashes = "-".repeat(2 ** 18 - 1);
console.log((dashes + "abc" + dashes).indexOf("abc")); // prints: 262143
console.log((dashes + "--abc" + dashes).indexOf("abc")); // prints: 262145
console.log(("-abc" + dashes).lastIndexOf("abc")); // prints: 1
console.log("abc".repeat(50_000).indexOf("ac"), "abc".repeat(50_000).at(-1)); // prints: -1 c
