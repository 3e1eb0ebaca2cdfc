const buffer = new ArrayBuffer(4, { maxByteLength: 1 << 20 });
const tracking = new Uint8Array(buffer).fill(7);
const fixed = new Uint8Array(buffer, 0, 4);
buffer.resize(1 << 20);
console.log(tracking.length, fixed.join()); // prints: 1048576 7,7,7,7
buffer.resize(2);
console.log(tracking.length, fixed.length); // prints: 2 0
buffer.resize(4);
console.log(fixed.join()); // prints: 7,7,0,0
buffer.transfer();
fixed.fill(1); // throws: TypeError: Cannot perform this operation on a detached ArrayBuffer
