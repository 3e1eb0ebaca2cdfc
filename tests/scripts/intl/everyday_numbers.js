// The expected text is Node's, unless a comment says otherwise.
const price = (locale, currency, amount) =>
  new Intl.NumberFormat(locale, { style: "currency", currency }).format(amount);

console.log((1234567.891).toLocaleString("en-US")); // prints: 1,234,567.891
console.log(price("en-US", "USD", 1234.5)); // prints: $1,234.50
console.log(price("en-US", "USD", -5)); // prints: -$5.00
console.log((0.256).toLocaleString("en-US", { style: "percent" })); // prints: 26%
console.log((1534000).toLocaleString("en-US", { notation: "compact" })); // prints: 1.5M
console.log((1234567.891).toLocaleString("en-GB")); // prints: 1,234,567.891
console.log(price("en-GB", "GBP", 1234.5)); // prints: £1,234.50
console.log(price("en-GB", "USD", -5)); // prints: -US$5.00
console.log((0.256).toLocaleString("en-GB", { style: "percent" })); // prints: 26%
console.log((1534000).toLocaleString("en-GB", { notation: "compact" })); // prints: 1.5m
console.log((1234567.891).toLocaleString("de")); // prints: 1.234.567,891
console.log(price("de", "EUR", 1234.5)); // prints: 1.234,50 €
console.log(price("de", "USD", -5)); // prints: -5,00 $
console.log((0.256).toLocaleString("de", { style: "percent" })); // prints: 26 %
console.log((1534000).toLocaleString("de", { notation: "compact" })); // prints: 1,5 Mio.
console.log((1234567.891).toLocaleString("fr")); // prints: 1 234 567,891
console.log(price("fr", "EUR", 1234.5)); // prints: 1 234,50 €
console.log(price("fr", "USD", -5)); // prints: -5,00 $US
console.log((0.256).toLocaleString("fr", { style: "percent" })); // prints: 26 %
console.log((1534000).toLocaleString("fr", { notation: "compact" })); // prints: 1,5 M
console.log((1234567.891).toLocaleString("ja")); // prints: 1,234,567.891
console.log(price("ja", "JPY", 1234.5)); // prints: ￥1,235
console.log(price("ja", "USD", -5)); // prints: -$5.00
console.log((0.256).toLocaleString("ja", { style: "percent" })); // prints: 26%
console.log((1534000).toLocaleString("ja", { notation: "compact" })); // prints: 153万
console.log((1234567.891).toLocaleString("hi")); // prints: 12,34,567.891
console.log(price("hi", "INR", 1234.5)); // prints: ₹1,234.50
console.log(price("hi", "USD", -5)); // prints: -$5.00
console.log((0.256).toLocaleString("hi", { style: "percent" })); // prints: 26%
console.log((1534000).toLocaleString("hi", { notation: "compact" })); // prints: 15 लाख
console.log((1234567.891).toLocaleString("ar")); // prints: 1,234,567.891
console.log(price("ar", "EGP", 1234.5)); // prints: ‏1,234.50 ج.م.‏
console.log(price("ar", "USD", -5)); // prints: ‏‎-5.00 US$
console.log((0.256).toLocaleString("ar", { style: "percent" })); // prints: 26‎%‎
console.log((1534000).toLocaleString("ar", { notation: "compact" })); // prints: 1.5 مليون
