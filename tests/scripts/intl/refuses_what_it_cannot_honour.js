function attempt(action) {
  try {
    return action();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}
console.log(attempt(() => new Intl.NumberFormat("en").formatRange(1, 2))); // prints: RangeError: Intl does not support formatRange or formatRangeToParts for numbers
console.log(attempt(() => new Intl.DisplayNames("en", { type: "calendar" }))); // prints: RangeError: Intl does not support display names of type: "calendar"
console.log(attempt(() => (1n << 200000n).toLocaleString("en"))); // prints: RangeError: Intl does not support more than 100000 bits
console.log(attempt(() => new Intl.Collator("de", { usage: "search" }))); // prints: RangeError: Intl does not support usage: "search"
console.log(attempt(() => new Date(0).toLocaleString("en", { dayPeriod: "long" }))); // prints: RangeError: Intl does not support dayPeriod in this locale
