const make = (id) => {
  const short = `${id}`.padStart(120, id % 2 ? "ab" : "aé"), long = `${id}`.padStart(900, "xyž");
  const slices = [short.slice(50), long.slice(300)];
  // Using a string as a key makes it read another's text, while its slices still read its own.
  if (id % 3 === 0) ({})[short] = ({})[long] = 0;
  return [short, long, ...slices, short + long, slices[0] + id];
};
const kept = [];
for (let id = 0; id < 400; id++) {
  kept.push(make(id));
  // Flattens a rope that may be old by now.
  kept[id >> 1][4 + (id & 1)].indexOf("?");
}
console.log(kept.every((strings, id) => make(id).every((text, at) => text === strings[at]))); // prints: true
