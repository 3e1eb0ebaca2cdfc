const options = { weekday: "long", hour: "2-digit", minute: "numeric", second: "numeric", timeZone: "UTC" };
const range = new Intl.DateTimeFormat("en-GB", options).formatRange(1000, 3_602_000);
console.log(range.replace(/\s/g, " ")); // prints: Thursday 00:00:01 – Thursday 01:00:02
