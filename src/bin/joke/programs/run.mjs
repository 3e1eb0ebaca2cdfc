// `joke --run NAME [ARGS]`: runs one of the scripts of the nearest package.json.

import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, dirname, join } from "node:path";

function fail(message) {
  console.error(`joke: ${message}`);
  process.exit(1);
}

const [name, ...rest] = process.argv.slice(1);
const folders = [process.cwd()];
while (dirname(folders.at(-1)) !== folders.at(-1)) folders.push(dirname(folders.at(-1)));

const manifest = folders.map((folder) => join(folder, "package.json")).find(existsSync);
if (manifest === undefined) fail(`there is no package.json in ${folders[0]} or above it`);
let scripts;
try {
  scripts = JSON.parse(new TextDecoder().decode(readFileSync(manifest))).scripts ?? {};
} catch (error) {
  fail(`cannot read ${manifest}: ${error.message}`);
}
if (!Object.hasOwn(scripts, name) || typeof scripts[name] !== "string") {
  fail(`${manifest} has no script "${name}". It has: ${Object.keys(scripts).join(", ") || "none"}`);
}

const tools = folders.map((folder) => join(folder, "node_modules", ".bin")).filter(existsSync);
const env = {
  ...process.env,
  PATH: [...tools, process.env.PATH].filter(Boolean).join(delimiter),
  NODE_RUN_SCRIPT_NAME: name,
  NODE_RUN_PACKAGE_JSON_PATH: manifest,
};
// The arguments reach the shell as its parameters, so it never reads them as code.
const values = rest[0] === "--" ? rest.slice(1) : rest;
const command = values.length > 0 ? `${scripts[name]} "$@"` : scripts[name];
const child = spawn("/bin/sh", ["-c", command, name, ...values], {
  cwd: dirname(manifest),
  env,
  stdio: "inherit",
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
