// The expected text is Node's.
const date = new Date("2024-03-05T14:07:09Z");
const show = (locale, options) =>
  new Intl.DateTimeFormat(locale, { timeZone: "UTC", ...options }).format(date);

console.log(show("en-US", {})); // prints: 3/5/2024
console.log(show("en-US", { dateStyle: "full" })); // prints: Tuesday, March 5, 2024
console.log(show("en-US", { dateStyle: "medium", timeStyle: "short" })); // prints: Mar 5, 2024, 2:07 PM
console.log(show("en-US", { year: "numeric", month: "short", day: "numeric" })); // prints: Mar 5, 2024
console.log(show("en-US", { month: "long", year: "numeric" })); // prints: March 2024
console.log(show("en-US", { hour: "2-digit", minute: "2-digit" })); // prints: 02:07 PM
console.log(date.toLocaleString("en-US", { timeZone: "Asia/Tokyo" })); // prints: 3/5/2024, 11:07:09 PM
console.log(show("en-GB", {})); // prints: 05/03/2024
console.log(show("en-GB", { dateStyle: "full" })); // prints: Tuesday, 5 March 2024
console.log(show("en-GB", { dateStyle: "medium", timeStyle: "short" })); // prints: 5 Mar 2024, 14:07
console.log(show("en-GB", { year: "numeric", month: "short", day: "numeric" })); // prints: 5 Mar 2024
console.log(show("en-GB", { month: "long", year: "numeric" })); // prints: March 2024
console.log(show("en-GB", { hour: "2-digit", minute: "2-digit" })); // prints: 14:07
console.log(date.toLocaleString("en-GB", { timeZone: "Asia/Tokyo" })); // prints: 05/03/2024, 23:07:09
console.log(show("de", {})); // prints: 5.3.2024
console.log(show("de", { dateStyle: "full" })); // prints: Dienstag, 5. März 2024
console.log(show("de", { dateStyle: "medium", timeStyle: "short" })); // prints: 05.03.2024, 14:07
console.log(show("de", { year: "numeric", month: "short", day: "numeric" })); // prints: 5. März 2024
console.log(show("de", { month: "long", year: "numeric" })); // prints: März 2024
console.log(show("de", { hour: "2-digit", minute: "2-digit" })); // prints: 14:07
console.log(date.toLocaleString("de", { timeZone: "Asia/Tokyo" })); // prints: 5.3.2024, 23:07:09
console.log(show("fr", {})); // prints: 05/03/2024
console.log(show("fr", { dateStyle: "full" })); // prints: mardi 5 mars 2024
console.log(show("fr", { dateStyle: "medium", timeStyle: "short" })); // prints: 5 mars 2024, 14:07
console.log(show("fr", { year: "numeric", month: "short", day: "numeric" })); // prints: 5 mars 2024
console.log(show("fr", { month: "long", year: "numeric" })); // prints: mars 2024
console.log(show("fr", { hour: "2-digit", minute: "2-digit" })); // prints: 14:07
console.log(date.toLocaleString("fr", { timeZone: "Asia/Tokyo" })); // prints: 05/03/2024 23:07:09
console.log(show("ja", {})); // prints: 2024/3/5
console.log(show("ja", { dateStyle: "full" })); // prints: 2024年3月5日火曜日
console.log(show("ja", { dateStyle: "medium", timeStyle: "short" })); // prints: 2024/03/05 14:07
console.log(show("ja", { year: "numeric", month: "short", day: "numeric" })); // prints: 2024年3月5日
console.log(show("ja", { month: "long", year: "numeric" })); // prints: 2024年3月
console.log(show("ja", { hour: "2-digit", minute: "2-digit" })); // prints: 14:07
console.log(date.toLocaleString("ja", { timeZone: "Asia/Tokyo" })); // prints: 2024/3/5 23:07:09
console.log(show("hi", {})); // prints: 5/3/2024
console.log(show("hi", { dateStyle: "full" })); // prints: मंगलवार, 5 मार्च 2024
console.log(show("hi", { dateStyle: "medium", timeStyle: "short" })); // prints: 5 मार्च 2024, 2:07 pm
console.log(show("hi", { year: "numeric", month: "short", day: "numeric" })); // prints: 5 मार्च 2024
console.log(show("hi", { month: "long", year: "numeric" })); // prints: मार्च 2024
console.log(show("hi", { hour: "2-digit", minute: "2-digit" })); // prints: 02:07 pm
console.log(date.toLocaleString("hi", { timeZone: "Asia/Tokyo" })); // prints: 5/3/2024, 11:07:09 pm
console.log(show("ar", {})); // prints: 5‏/3‏/2024
console.log(show("ar", { dateStyle: "full" })); // prints: الثلاثاء، 5 مارس 2024
console.log(show("ar", { dateStyle: "medium", timeStyle: "short" })); // prints: 05‏/03‏/2024، 2:07 م
console.log(show("ar", { year: "numeric", month: "short", day: "numeric" })); // prints: 5 مارس 2024
console.log(show("ar", { month: "long", year: "numeric" })); // prints: مارس 2024
console.log(show("ar", { hour: "2-digit", minute: "2-digit" })); // prints: 02:07 م
console.log(date.toLocaleString("ar", { timeZone: "Asia/Tokyo" })); // prints: 5‏/3‏/2024، 11:07:09 م
