// Runs in an empty directory.
const show = require("./show.cjs");
const fs = require("node:fs");
show(
  () => fs.readFileSync("missing"),
  () => { try { fs.statSync("missing"); } catch (error) { return { ...error }; } },
  () => { fs.mkdirSync("a/b", { recursive: true }); return fs.readdirSync("a"); },
  () => fs.mkdirSync("a"),
  () => { fs.writeFileSync("a/f", "é"); fs.appendFileSync("a/f", Buffer.of(33)); return [fs.readFileSync("a/f"), fs.readFileSync("a/f", "utf8")]; },
  () => fs.writeFileSync("a/f", "", { flag: "wx" }),
  () => fs.writeFileSync("a/f", 1),
  () => fs.readFileSync("a/f", "morse"),
  () => fs.readFileSync({}),
  () => fs.readdirSync("a/f"),
  () => fs.rmdirSync("a"),
  () => fs.renameSync("missing", "other"),
  () => { const s = fs.statSync("a/f"); return [s.size, s.isFile(), s.isDirectory(), s.mtime instanceof Date]; },
  () => { fs.copyFileSync("a/f", "a/b/g"); fs.copyFileSync("a/f", "a/f"); return [fs.readdirSync("a", { recursive: true }).sort(), fs.statSync("a/f").size]; },
  () => fs.readdirSync("a", { withFileTypes: true }).map(e => [e.name, e.parentPath, e.isFile()]),
  () => { fs.symlinkSync("a/f", "link"); return [fs.readlinkSync("link"), fs.lstatSync("link").isSymbolicLink()]; },
  () => { const fd = fs.openSync("h", "w+"), b = Buffer.alloc(3); fs.writeSync(fd, "hello"); fs.readSync(fd, b, 1, 2, 3); fs.closeSync(fd); return b; },
  () => fs.closeSync(987),
  () => { fs.rmSync("a", { recursive: true }); fs.rmSync("a", { force: true }); return [fs.existsSync("a")]; },
  () => fs.readFile("h", undefined),
);
fs.readFile("h", "utf8", async (error, text) => {
  console.log(error, text);
  console.log(await require("node:fs/promises").readFile("h"));
  await fs.promises.unlink("missing").catch(error => console.log(error.message));
  fs.access("missing", error => console.log(error.code));
});
console.log("callbacks come later");
