const path = require("node:path");
const samples = ["", ".", "..", "/", "//", "//a", "a", "a/", "/a", "/a/b.c.d", "a//b/", "../../a/..", "/../.a", "a/./b.", "./"];
for (const sample of samples) {
  const parts = path.parse(sample);
  const results = ["normalize", "dirname", "basename", "extname", "isAbsolute"].map(name => path[name](sample));
  results.push(parts, path.format(parts), path.join("x", sample), path.resolve("/x/y", sample));
  console.log(JSON.stringify([sample, ...results]));
}
require("./show.cjs")(
  () => [path.relative("/a/b/c", "/a/d"), path.relative("a", "a"), path.basename("/a/b.js", ".js")],
  () => [path.resolve() === process.cwd(), path.join(), path.format({ name: "a", ext: "b" })],
  () => path.join("a", 1),
);
