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
const values = rest[0] === "--" ? rest.slice(1) : rest;
const options = { cwd: dirname(manifest), env, stdio: "inherit" };

/** The arguments reach the shell as its parameters, so it never reads them as code. */
function startOnUnix() {
  const command = values.length > 0 ? `${scripts[name]} "$@"` : scripts[name];
  return spawn("/bin/sh", ["-c", command, name, ...values], options);
}

/** Quotes keep cmd.exe from reading an argument as code, but for a few characters. */
function startOnWindows() {
  const risky = values.find((value) => /["%\r\n]/.test(value));
  if (risky !== undefined) fail(`cmd.exe cannot be given the argument ${risky} safely`);
  const quoted = values.map((value) => `"${value.replace(/\\+$/, "$&$&")}"`);
  return spawn([scripts[name], ...quoted].join(" "), { ...options, shell: true });
}

const child = process.platform === "win32" ? startOnWindows() : startOnUnix();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  // Windows tells the child of Ctrl-C itself, and `kill` would leave it no time to tidy up.
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
