const text = "a,".repeat(2100);
console.log(text.split(",").length, text.split(/(,)/).length); // prints: 2101 4201
console.log(text.split(",", 2048).length, text.split(/,/, 2049).length); // prints: 2048 2049
console.log(text.match(/a/g).length, text.match(/a?/g).length); // prints: 2100 4201
console.log(text.replaceAll(",", "") === text.replace(/(,)/g, "")); // prints: true
