// Enough calls and rounds to compile each function, which then suspends and wakes in native code.
function* walk(count) {
  let x = 1, y = 0.5;
  for (let i = 0; i < count; i++) {
    x = (x * 31 + i) & 0xffff;
    y = y / 2 + (x & 3) + (x >> 4 & 1) + (x >> 8 & 1) + (x >> 12 & 1) - (x & 1) * 2;
    x += yield x + Math.floor(y);
  }
}
const walker = walk(20000);
let total = 0;
for (let step = walker.next(); !step.done; step = walker.next(1)) total += step.value;
console.log(total); // prints: 655321624

const same = async (item) => item;
Promise.all(Array.from({ length: 500 }, (_, index) => same(index))).then((all) => {
  console.log(all[499]); // prints: 499
});
