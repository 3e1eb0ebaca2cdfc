for (const date of [new Date(2027, 0, 15, 12), new Date(2027, 6, 15, 12)]) {
  const instant = date.toTemporalInstant();
  if (instant.epochMilliseconds !== date.getTime()) throw new Error("a different instant");
}
const now = Temporal.Now.zonedDateTimeISO();
console.log(now.offsetNanoseconds / 60e9 + new Date(now.epochMilliseconds).getTimezoneOffset()); // prints: 0
new Date(NaN).toTemporalInstant(); // throws: RangeError: Temporal error: Expected an integer, got NaN.
