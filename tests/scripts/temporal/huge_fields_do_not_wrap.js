console.log(`${Temporal.PlainDate.from({ year: 2027, month: 257, day: 2 ** 32 + 1 })}`); // prints: 2027-12-31
console.log(`${Temporal.PlainTime.from({ hour: -1, minute: 256, millisecond: 65536 })}`); // prints: 00:59:00.999
new Temporal.PlainDate(2027, 1, 1).add({ days: 1 }, { overflow: "wrap" }); // throws: RangeError: Value wrap out of range for Temporal options property overflow
