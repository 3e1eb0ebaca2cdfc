console.log((1234567.891).toLocaleString()); // prints: 1,234,567.891
console.log((1.0005).toLocaleString()); // prints: 1.001
console.log((999.9999).toLocaleString()); // prints: 1,000
console.log((-0.0001).toLocaleString()); // prints: -0
console.log((1e21).toLocaleString()); // prints: 1,000,000,000,000,000,000,000
console.log((-123456n).toLocaleString()); // prints: -123,456
