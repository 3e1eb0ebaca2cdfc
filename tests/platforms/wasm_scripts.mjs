// Runs tests/scripts in the playground's build of the engine. Usage: node wasm_scripts.mjs SITE

import { readFileSync, readdirSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";

const site = resolve(process.argv[2]);
const engine = new WebAssembly.Module(gunzipSync(readFileSync(join(site, "playground.wasm.gz"))));
const glue = readFileSync(join(site, "playground.js"), "utf8");
let instances = 0;

/** A new instance, since a trap would leave the last one half way through something. */
async function instantiate() {
  const copy = Buffer.from(`${glue}\n// ${instances++}`).toString("base64");
  const exports = await import(`data:text/javascript;base64,${copy}`);
  exports.initSync({ module: engine });
  return exports;
}

const comments = (text, marker) =>
  text
    .split("\n")
    .flatMap((line) =>
      line.includes(marker)
        ? [line.slice(line.indexOf(marker) + marker.length).replace(/^ /, "")]
        : [],
    );

const all = readdirSync("tests/scripts", { recursive: true }).filter((name) =>
  name.endsWith(".js"),
);
let [passed, skipped] = [0, 0];
for (const name of all.sort()) {
  const [path, out] = [name, name.replace(/js$/, "out")].map((it) => `tests/scripts/${it}`);
  const text = readFileSync(path, "utf8");
  // The playground is built without these.
  if (/^(?:intl|temporal)\//.test(name)) {
    skipped++;
    continue;
  }
  const lines = existsSync(out)
    ? [readFileSync(out, "utf8").replace(/\n$/, "")]
    : comments(text, "// prints:");
  const [thrown] = comments(text, "// throws:");
  const printed = [];
  globalThis.showMessage = (message) => printed.push(message);
  const { run } = await instantiate();
  const report = await Promise.try(run, path, text).catch(
    (trap) => `the engine trapped: ${trap.message}`,
  );
  const endsRightly = thrown === undefined ? report === undefined : report?.includes(thrown);
  if (endsRightly && printed.join("\n") === lines.join("\n")) passed++;
  else console.log(`${path} failed`, { expected: lines, thrown, printed, report });
}
console.log(
  `${passed} of ${all.length - skipped} scripts pass, and ${skipped} need Intl or Temporal`,
);

// The parser's tree for a chain is as deep as the chain is long, and the stack here cannot grow.
let areChainsRight = true;
async function expectOfChain(text, isRefused) {
  const { run } = await instantiate();
  const report = await Promise.try(run, "chain.js", `if (false) { ${text} }`).catch(String);
  const isRight = isRefused ? /chain\.js[^]*Maximum call stack/.test(report) : report === undefined;
  if (!isRight) console.log(`${text.slice(0, 30)}… gave`, report?.slice(-200));
  areChainsRight &&= isRight;
}
for (const link of [" + a", " && a", ".a", "()", "[0]", "``", " + `${a}`", "\n.a", " in a"]) {
  await expectOfChain(`a${link.repeat(300)}`, false);
  await expectOfChain(`a${link.repeat(100_000)}`, true);
}
await expectOfChain(`${"(".repeat(20)}a${`${" + a".repeat(900)})`.repeat(20)}`, true);
for (const statement of ["a.b();", "a.b()\n", "if (a) { a.b }", "a + 1,"]) {
  await expectOfChain(`${statement.repeat(5_000)} a`, false);
}
process.exitCode = passed + skipped === all.length && areChainsRight ? 0 : 1;
