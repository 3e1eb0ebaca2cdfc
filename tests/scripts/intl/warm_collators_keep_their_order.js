// A collator that has been used a lot takes a short cut, unless its language or options forbid that.
for (const [locale, options, left, right] of [
  ["en", {}, "apple pie", "Apple Tart"],
  ["en", {}, "Zebra", "ant"],
  ["en", { numeric: true }, "file10", "file9"],
  ["cs", {}, "chata", "cukr"],
  ["da", {}, "aal", "zoo"],
  ["tr", {}, "Iz", "ia"],
]) {
  const { compare } = new Intl.Collator(locale, options);
  const cold = compare(left, right);
  for (let i = 0; i < 1600; i++) compare("a", "b");
  if (compare(left, right) !== cold) throw new Error(`${locale}: ${left} and ${right} changed places`);
}
console.log("same"); // prints: same
