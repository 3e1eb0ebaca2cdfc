const scattered = [];
for (let index = 1; index < 2 ** 32; index *= 2) scattered[index - 1] = index;
console.log(Object.keys(scattered).length, scattered.length); // prints: 32 2147483648
