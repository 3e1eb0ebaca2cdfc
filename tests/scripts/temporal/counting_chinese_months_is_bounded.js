const start = new Temporal.PlainDate(2000, 2, 5, "chinese");
const end = new Temporal.PlainDate(200000, 2, 5, "chinese");
console.log(start.until(start.add({ years: 19 }), { largestUnit: "month" }).months); // prints: 235
console.log(start.until(end, { largestUnit: "year" }).years > 197000); // prints: true
try {
  Temporal.Duration.from({ days: 7e7 }).total({ unit: "month", relativeTo: start });
} catch (error) {
  console.log(error.name); // prints: RangeError
}
start.until(end, { largestUnit: "month" }); // throws: RangeError: Temporal error: Cannot count months over more than 5000 years in the chinese calendar.
