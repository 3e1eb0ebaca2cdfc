console.log((2n ** 70n).toLocaleString("en")); // prints: 1,180,591,620,717,411,303,424
console.log(new Intl.NumberFormat("en").format("9007199254740993.5")); // prints: 9,007,199,254,740,993.5
console.log((5e-324).toLocaleString("en", { notation: "scientific" })); // prints: 5E-324
console.log((-0).toLocaleString("en")); // prints: -0
console.log((999999).toLocaleString("en", { notation: "compact" })); // prints: 1M
console.log(new Date(8.64e15).toLocaleDateString("en", { timeZone: "UTC" })); // prints: 9/13/275760
console.log(new Intl.ListFormat("en").format(["", "\ud800"]) === " and \ud800"); // prints: true
