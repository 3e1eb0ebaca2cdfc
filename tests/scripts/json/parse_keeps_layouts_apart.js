const text = '[{"a":1,"b":2},{"b":3,"a":4},{"a":5,"a":6},{"a":7},{"a":8,"0":9},{"__proto__":1}]';
console.log(JSON.stringify(JSON.parse(text))); // prints: [{"a":1,"b":2},{"b":3,"a":4},{"a":6},{"a":7},{"0":9,"a":8},{"__proto__":1}]
