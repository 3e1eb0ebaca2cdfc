const digit = /(\d)/g;
const doubled = "1 2 3".replace(digit, (_, found) => {
  digit.compile("x");
  return found * 2;
});
console.log(doubled); // prints: 2 4 6
