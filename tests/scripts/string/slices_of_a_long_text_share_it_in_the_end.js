// The first of these slices are copies, and the later ones are not.
const text = "0123456789".repeat(1000);
const slices = Array.from({ length: 60 }, (_, index) => text.slice(9000 + index));
console.log(slices.every((slice, index) => slice[0] == index % 10 && text.endsWith(slice))); // prints: true
