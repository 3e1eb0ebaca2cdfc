// Deleting nearly all of the dense elements makes the rest sparse, which no script can tell.
for (const table of [{ name: 0 }, Object.assign([], { name: 0 })]) {
  for (let id = 0; id < 3000; id++) {
    table[id] = id;
    delete table[id - 3];
  }
  table[7] = 7;
  console.log(Object.entries(table).join(" "), table.length);
}
// prints: 7,7 2997,2997 2998,2998 2999,2999 name,0 undefined
// prints: 7,7 2997,2997 2998,2998 2999,2999 name,0 3000
console.log(JSON.stringify({ 2020: 1, b: 2, 2019: 3, 5: 4 })); // prints: {"5":4,"2019":3,"2020":1,"b":2}
