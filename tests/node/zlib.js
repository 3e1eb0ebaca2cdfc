const check = require("./check.cjs");
const { once } = require("node:events");
const { Readable } = require("node:stream");
const { promisify } = require("node:util");
const zlib = require("node:zlib");

// Long enough to take several steps, and the same on every run.
let seed = 1;
const data = Buffer.from(Array.from({ length: 3000 }, () => (seed = (seed * 48271) % 65537) % 251));
const long = Buffer.alloc(300_000, data);
const pairs = [["deflate", "inflate"], ["gzip", "gunzip"], ["gzip", "unzip"], ["deflateRaw", "inflateRaw"]];
const quick = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2 } };
const member = zlib.gzipSync("ab");

check({
  "round trips": () => pairs.map(([pack, unpack]) => zlib[`${unpack}Sync`](zlib[`${pack}Sync`](long)).equals(long)),
  "brotli": async () => (await promisify(zlib.brotliDecompress)(zlib.brotliCompressSync(long, quick))).equals(long),
  "another program's gzip": () => `${zlib.gunzipSync(Buffer.from("H4sIAAAAAAAAA8tIzcnJBwCGphA2BQAAAA==", "base64"))}`,
  "another program's brotli": () => `${zlib.brotliDecompressSync(Buffer.from("CwKAaGVsbG8D", "base64"))}`,
  "streams": async () => Buffer.concat(await Readable.from([long, long]).pipe(zlib.createGzip()).pipe(zlib.createGunzip()).toArray()).length,
  "members, a byte at a time": async () => {
    const bytes = [...member, ...member, 0, 0].map((byte) => Buffer.of(byte));
    return (await Readable.from(bytes).pipe(zlib.createUnzip()).toArray()).join("");
  },
  "truncated": () => zlib.gunzipSync(member.subarray(0, -1)),
  "finishFlush": () => `${zlib.gunzipSync(member.subarray(0, -1), { finishFlush: zlib.constants.Z_SYNC_FLUSH })}`,
  "corrupt": () => promisify(zlib.inflate)("not deflate"),
  "level": () => zlib.deflateSync(long, { level: 0 }).length > long.length,
  "strategy": () => zlib.deflateSync(long, { strategy: zlib.constants.Z_HUFFMAN_ONLY }).length > long.length / 2,
  "windowBits": () => zlib.deflateSync("", { windowBits: 10 })[0],
  "dictionary": () => zlib.inflateSync(zlib.deflateSync(data, { dictionary: data }), { dictionary: data }).equals(data),
  "a missing dictionary": () => zlib.inflateSync(zlib.deflateSync(data, { dictionary: data })),
  "maxOutputLength": () => zlib.gunzipSync(member, { maxOutputLength: 1 }),
  "info": () => zlib.gunzipSync(member, { info: true }).engine.bytesWritten === member.length,
  "chunkSize": async () => (await once(zlib.createInflate({ chunkSize: 64 }).end(zlib.deflateSync(data)), "data"))[0].length,
  "flush": async () => {
    const stream = zlib.createDeflate();
    stream.write("so far");
    await new Promise((resolve) => stream.flush(resolve));
    return `${zlib.inflateSync(Buffer.concat([...Iterator.from({ next: () => ((value) => ({ value, done: !value }))(stream.read()) })]), { finishFlush: 2 })}`;
  },
  "crc32": () => zlib.crc32("b", zlib.crc32("a")),
});
