// Goes through the options that Node documents for fs, os, process and crypto, and shows the effect of
// each. Those that joke refuses are in tests/faults/cases/refused-options.js. Runs in an empty directory.
const check = require("./check.cjs");
const crypto = require("node:crypto");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");

const { promises, constants } = fs;
const mode = (path) => (fs.statSync(path).mode & 0o777).toString(8);
const text = (path) => fs.readFileSync(path, "utf8");
const put = (path, data = "0123456789") => (fs.writeFileSync(path, data), path);
const withFile = (path, flags, use) => {
  const fd = fs.openSync(path, flags);
  try {
    return use(fd);
  } finally {
    fs.closeSync(fd);
  }
};
const aborted = { signal: AbortSignal.abort() };
const ENCODINGS = ["utf8", "utf16le", "latin1", "ascii", "base64", "base64url", "hex"];
process.umask(0o022);
fs.mkdirSync("tree/sub", { recursive: true });
["tree/a.js", "tree/sub/b.js", "tree/.hidden.js"].forEach((path) => put(path));
fs.symlinkSync("a.js", "tree/link");

check({
  "access mode": () => fs.accessSync(put("plain"), constants.X_OK),
  "appendFile encoding, mode": () => (fs.appendFileSync("log", "6869", { encoding: "hex", mode: 0o600 }), [text("log"), mode("log")]),
  "appendFile flag": () => fs.appendFileSync("log", "", { flag: "ax" }),
  "appendFile flush": () => fs.appendFileSync("/dev/null", "x", { flush: true }),
  "chmod as digits": () => (fs.chmodSync("log", "640"), mode("log")),
  "copyFile mode": () => fs.copyFileSync("plain", "log", constants.COPYFILE_EXCL),
  "copyFile by cloning if possible": () => (fs.copyFileSync("log", "plain", constants.COPYFILE_FICLONE), text("plain")),
  "cp without recursive": () => promises.cp("tree", "none"),
  "cp recursive, filter": () => (fs.cpSync("tree", "c1", { recursive: true, filter: (from) => !from.endsWith("sub") }), fs.readdirSync("c1")),
  "cp dereference": async () => (await promises.cp("tree", "c2", { recursive: true, dereference: true }), fs.lstatSync("c2/link").isFile()),
  "cp verbatimSymlinks": () => (fs.cpSync("tree", "c3", { recursive: true, verbatimSymlinks: true }), fs.readlinkSync("c3/link")),
  "cp force": () => (fs.cpSync("tree/a.js", "log", { force: false }), text("log")),
  "cp errorOnExist": () => promises.cp("tree/a.js", "log", { force: false, errorOnExist: true }),
  "cp preserveTimestamps": () => (fs.utimesSync("log", 1, 2), fs.cpSync("log", "old", { preserveTimestamps: true }), fs.statSync("old").mtimeMs),
  "glob cwd": () => fs.globSync("**/*.{js,ts}", { cwd: "tree" }).sort(),
  "glob exclude": () => fs.globSync("tree/**/*.js", { exclude: ["**/sub"] }),
  "glob withFileTypes": async () => (await Array.fromAsync(promises.glob("tree/s?b", { withFileTypes: true })))[0].isDirectory(),
  "lutimes": () => (fs.lutimesSync("tree/link", new Date(5000), "7.5"), fs.lstatSync("tree/link").mtimeMs),
  "mkdir recursive, mode": () => [fs.mkdirSync("m/n", { recursive: true, mode: 0o700 }).at(-1), mode("m"), mode("m/n")],
  "mkdtemp encoding": () => Buffer.isBuffer(fs.mkdtempSync("m/t", "buffer")),
  "open flags as a number, mode": () => (fs.closeSync(fs.openSync("made", constants.O_CREAT | constants.O_WRONLY, 0o400)), mode("made")),
  "opendir recursive, bufferSize": async () => (await Array.fromAsync(await promises.opendir("tree", { recursive: true, bufferSize: 1 }))).length,
  "opendir encoding": () => {
    using folder = fs.opendirSync("tree/sub", { encoding: "hex" });
    return folder.readSync().name;
  },
  "read offset, length, position": () => {
    const room = Buffer.from("....");
    return withFile("tree/a.js", "r", (fd) => [fs.readSync(fd, room, { offset: 1, length: 2, position: 5n }), `${room}`]);
  },
  "readv position": () => {
    const rooms = [Buffer.alloc(1), Buffer.alloc(2)];
    return withFile("tree/a.js", "r", (fd) => [fs.readvSync(fd, rooms, 3), rooms.join()]);
  },
  "readdir encoding, recursive": () => [fs.readdirSync("tree/sub", "base64"), fs.readdirSync("tree", { recursive: true }).sort()],
  "readdir withFileTypes": () => fs.readdirSync("tree", { withFileTypes: true }).map((entry) => entry.isSymbolicLink()),
  "readFile encodings": () => ENCODINGS.map((encoding) => fs.readFileSync(put("accent", "é!?"), encoding)),
  "readFile flag": () => fs.readFileSync("fresh", { flag: "a+" }),
  "readFile signal": () => promises.readFile("log", aborted),
  "readlink encoding": () => fs.readlinkSync("tree/link", "hex"),
  "realpath encoding": () => Buffer.isBuffer(fs.realpathSync("tree/link", { encoding: "buffer" })),
  "rm without recursive": () => fs.rmSync("c1"),
  "rm recursive, maxRetries, retryDelay": () => (fs.rmSync("c1", { recursive: true, maxRetries: 1, retryDelay: 1 }), fs.existsSync("c1")),
  "rm without force": () => fs.rmSync("c1"),
  "rm force": () => fs.rmSync("c1", { force: true }),
  "rmdir recursive": () => fs.rmdirSync("c2", { recursive: true }),
  "stat bigint, throwIfNoEntry": () => [fs.statSync("old", { bigint: true }).mtimeNs, fs.lstatSync("none", { throwIfNoEntry: false })],
  "statfs bigint": () => typeof fs.statfsSync(".", { bigint: true }).blocks,
  "symlink type": () => fs.symlinkSync("a", "b", "hard"),
  "truncate length": () => (fs.truncateSync(put("short"), 3), text("short")),
  "write offset, length, position": () => (withFile("short", "r+", (fd) => fs.writeSync(fd, Buffer.from("abc"), 1, 1, 2)), text("short")),
  "write position, encoding": () => (withFile("short", "r+", (fd) => fs.writeSync(fd, "7a", 1, "hex")), text("short")),
  "writev position": () => (withFile("short", "r+", (fd) => fs.writevSync(fd, [Buffer.from("x"), Buffer.from("y")], 2)), text("short")),
  "writeFile encodings": () => ENCODINGS.map((encoding) => (fs.writeFileSync("coded", "c3a9", encoding), fs.readFileSync("coded", "hex"))),
  "writeFile signal": () => promises.writeFile("never", "", aborted).catch((error) => [error.name, fs.existsSync("never")]),
  "writeFile from pieces": async () => (await promises.writeFile("pieces", ["a", Buffer.from("b")]), text("pieces")),
  "read stream start, end, encoding, highWaterMark": () =>
    fs.createReadStream("tree/a.js", { start: 1, end: 5, encoding: "hex", highWaterMark: 2 }).toArray(),
  "read stream autoClose": async () => {
    const stream = fs.createReadStream("tree/a.js", { autoClose: false });
    await once(stream.resume(), "end");
    return fs.fstatSync(stream.fd).size;
  },
  "read stream signal": () => fs.createReadStream("tree/a.js", aborted).toArray(),
  "write stream flags, start, encoding": async () => {
    await once(fs.createWriteStream(put("patched"), { flags: "r+", start: 2, encoding: "hex" }).end("7878"), "close");
    return text("patched");
  },
  "write stream mode, flush, fs": async () => {
    const calls = [];
    const fsync = (fd, callback) => (calls.push("fsync"), fs.fsync(fd, callback));
    await once(fs.createWriteStream("synced", { mode: 0o600, flush: true, fs: { ...fs, fsync } }).end("x"), "close");
    return [mode("synced"), calls];
  },
  "watch recursive": async () => {
    const watcher = fs.watch("tree", { recursive: true });
    setImmediate(put, "tree/sub/c");
    return once(watcher, "change").finally(() => watcher.close());
  },
  "watch encoding, signal": async () => {
    const controller = new AbortController();
    const watcher = fs.watch("tree", { encoding: "hex", signal: controller.signal });
    put("tree/d");
    const change = await once(watcher, "change");
    await Promise.all([once(watcher, "close"), controller.abort()]);
    return change;
  },
  "watchFile bigint, interval": async () => {
    const stats = await new Promise((resolve) => fs.watchFile("none", { bigint: true, interval: 1 }, resolve));
    fs.unwatchFile("none");
    return stats.size;
  },
  "file handle": async () => {
    await using handle = await promises.open("handled", "w+");
    await handle.writeFile("one\ntwo\n");
    return await Array.fromAsync(handle.readLines({ start: 0, autoClose: false }));
  },
  "userInfo encoding": () => Buffer.isBuffer(os.userInfo({ encoding: "buffer" }).username),
  "getPriority pid": () => os.getPriority(2 ** 31 - 1),
  "cpuUsage previous": () => process.cpuUsage({ user: 2 ** 50, system: 0 }).user < 0,
  "hrtime previous": () => process.hrtime([2 ** 40, 0])[0] < 0,
  "kill signal": () => process.kill(process.pid, "SIGNONE"),
  "emitWarning type, code, detail": async () => {
    process.removeAllListeners("warning").emitWarning("careful", { type: "Caution", code: "C1", detail: "very" });
    return once(process, "warning").then(([{ name, code, detail }]) => [name, code, detail]);
  },
  "hash encodings": () => ENCODINGS.map((encoding) => crypto.createHash("md5").update("c3a9", encoding).digest("hex").slice(0, 6)),
  "hash copy": () => crypto.createHash("sha1").update("a").copy().update("b").digest("base64url"),
  "hash as a stream": () => crypto.createHash("md5").setEncoding("hex").end("a").toArray(),
  "hash outputEncoding": () => crypto.hash("sha512-256", "a", "base64"),
  "hmac encoding": () => crypto.createHmac("sha256", "6b6579", { encoding: "hex" }).update("a").digest("hex"),
  "pbkdf2": () => crypto.pbkdf2Sync("password", "salt", 3, 45, "sha1").toString("hex"),
  "pbkdf2 with a callback": () => new Promise((resolve) => crypto.pbkdf2("p", "s", 1, 4, "md5", (_, key) => resolve(key))),
  "subtle.digest": async () => Buffer.from(await crypto.subtle.digest({ name: "SHA-256" }, new Uint8Array(1))).toString("hex"),
  "randomFill offset, size": () => [...crypto.randomFillSync(new BigUint64Array(3), 1, 1)].map((number) => number !== 0n),
  "randomInt min, max": () => crypto.randomInt(7, 8),
});
