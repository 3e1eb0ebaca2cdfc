let value = JSON.parse("[".repeat(50000) + "]".repeat(50000)), depth = 0;
for (; value; value = value[0]) depth++;
console.log(depth); // prints: 50000
