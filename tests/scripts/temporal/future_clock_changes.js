const skipped = Temporal.PlainDateTime.from("2027-03-14T02:30");
const zone = "America/New_York";
console.log(`${skipped.toZonedDateTime(zone)}`); // prints: 2027-03-14T03:30:00-04:00[America/New_York]
console.log(skipped.toZonedDateTime(zone, { disambiguation: "earlier" }).hour); // prints: 1
console.log(skipped.toZonedDateTime(zone).hoursInDay); // prints: 23

const repeated = Temporal.PlainDateTime.from("2027-10-31T02:30");
console.log(repeated.toZonedDateTime("Europe/Paris").offset); // prints: +02:00
console.log(repeated.toZonedDateTime("Europe/Paris", { disambiguation: "later" }).offset); // prints: +01:00

// The calendar repeats every 400 years, and the rule goes on to the end of time.
const far = skipped.with({ year: 2027 + 400 * 600 }).toZonedDateTime(zone);
console.log(`${far.getTimeZoneTransition("previous")}`); // prints: +242027-03-14T03:00:00-04:00[America/New_York]
console.log(`${far.getTimeZoneTransition("next")}`); // prints: +242027-11-07T01:00:00-05:00[America/New_York]
console.log(far.withTimeZone("Asia/Tokyo").getTimeZoneTransition("previous").year); // prints: 1951
console.log(far.withTimeZone("Asia/Tokyo").getTimeZoneTransition("next")); // prints: null
