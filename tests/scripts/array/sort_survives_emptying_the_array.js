const items = Array.from({ length: 100 }, (_, index) => ({ rank: index * 37 % 100 }));
items.sort((a, b) => {
  items.length = 0;
  return a.rank - b.rank;
});
console.log(items.length, items.every((item, index) => item.rank === index)); // prints: 100 true
