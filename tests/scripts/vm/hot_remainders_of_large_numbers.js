const values = [0, -0, 1, 7, -7, 2.5, 2 ** 31, 2 ** 32 + 5, -(2 ** 40), 2 ** 53 + 2, 2 ** 63, 1e30, NaN, Infinity];
const forms = ["a % b", "a % 7", "a % 4294967296", "(a * 3) % (b * 1.5)", "a % (b >>> 0)", "(a >>> 0) % b"];
let differences = 0;
for (const form of forms) {
  const results = (remainder) => values.flatMap((a) => values.map((b) => remainder(a, b)));
  const expected = results((a, b) => new Function("a", "b", `return ${form}`)(a, b));
  const hot = new Function("a", "b", `return ${form}`);
  for (let round = 0; round < 5; round++) {
    differences += results(hot).filter((result, index) => !Object.is(result, expected[index])).length;
  }
}
console.log(differences); // prints: 0
