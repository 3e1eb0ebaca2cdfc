// Results that a script can check against a constant or a literal.
const { E, LN2, LN10, LOG2E, LOG10E, PI, SQRT2 } = Math;
console.log(Math.exp(1) === E, Math.log(E) === 1, Math.log(2) === LN2, Math.log(10) === LN10);
console.log(Math.log2(E) === LOG2E, Math.log10(E) === LOG10E, Math.sqrt(2) === SQRT2, Math.exp(LN2) === 2);
console.log(Math.acos(-1) === PI, Math.asin(1) === PI / 2, Math.atan(1) === PI / 4, Math.atan2(0, -1) === PI);
console.log(Math.cosh(1), Math.sinh(1), Math.tanh(1), Math.expm1(1), Math.log1p(1));
const upTo = (count) => Array.from({ length: count }, (_, index) => index);
console.log(upTo(23).every((n) => Math.log10(Number("1e" + n)) === n && 10 ** n === Number("1e" + n)));
console.log(upTo(1000).every((n) => Math.log2(2 ** n) === n && Math.cbrt(n * n * n) === n));
