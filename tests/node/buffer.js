const show = require("./show.cjs");
const text = Buffer.from("héllo wörld");
show(
  () => [text, Buffer.alloc(0), Buffer.alloc(52)],
  () => ["utf8", "hex", "base64", "base64url", "latin1", "ascii"].map(name => text.toString(name)),
  () => [Buffer.from("6g", "hex"), Buffer.from("a-_ b=", "base64"), Buffer.from("é", "utf16le")],
  () => [Buffer.from([257, -1]), Buffer.from(text.toJSON()).equals(text), Buffer.byteLength("€")],
  () => Buffer.from(1),
  () => Buffer.alloc(-1),
  () => text.toString("morse"),
  () => { const a = Buffer.alloc(4, "ab"); a.slice(1, -1).fill(0); return a; },
  () => Buffer.concat([Buffer.of(1), Uint8Array.of(2, 3)], 4),
  () => Buffer.concat(["a"]),
  () => [text.indexOf("l"), text.lastIndexOf("l"), text.indexOf(111, -5), text.includes("wö"), text.lastIndexOf("h", -99)],
  () => { const a = Buffer.alloc(4); return [a.write("a€€"), a.write("ff", 1, "hex"), a]; },
  () => { const a = Buffer.of(1, 2, 3, 4); return [a.copy(a, 1), a.swap16()]; },
  () => { const a = Buffer.alloc(8); a.writeInt16BE(-2); a.writeUIntLE(0x10203, 2, 3); return [a, a.readUInt16LE(0), a.readIntBE(0, 3)]; },
  () => { const a = Buffer.alloc(8); a.writeDoubleBE(-1.5); return [a.readFloatBE(), a.readBigInt64BE(), a.readBigUInt64LE()]; },
  () => Buffer.alloc(2).writeUInt8(256),
  () => Buffer.alloc(2).readUInt16LE(1),
  () => Buffer.alloc(2).readUInt32LE(),
  () => Buffer.from(new ArrayBuffer(2), 1, 2),
  () => [Buffer.compare(Buffer.of(1), Buffer.of(1, 0)), Buffer.isBuffer(text.map(x => x)), text instanceof Uint8Array],
);
