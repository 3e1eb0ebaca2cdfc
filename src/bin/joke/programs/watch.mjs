// `joke --watch`: runs a program, and again whenever a file that it has loaded changes.
//
// Its arguments are the program's file, and then the command line to run. The program names each file
// that it loads in a list, whose path it finds in the environment.

import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, watch, writeFileSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

/** An editor's save is often several changes. */
const SETTLING_TIME = 100;
const TIME_TO_END = 2000;

const [file, ...command] = process.argv.slice(1);
const scratch = mkdtempSync(join(tmpdir(), "joke-watch-"));
const list = join(scratch, "files");
const files = new Set();
const folders = new Map();
let child, timer;

/** It is the folder that is watched, since an editor may save by replacing the file. */
function follow(path) {
  const folder = dirname(path);
  files.add(path);
  if (folders.has(folder)) return;
  const notice = (_, name) => {
    if (name !== null && !files.has(join(folder, name))) return;
    clearTimeout(timer);
    timer = setTimeout(restart, SETTLING_TIME);
  };
  folders.set(folder, watch(folder, { throwIfNoEntry: false }, notice));
}

function followListed() {
  readFileSync(list, "utf8").split("\0").slice(0, -1).forEach(follow);
}

function start() {
  writeFileSync(list, "");
  const env = { ...process.env, JOKE_WATCH_LIST: list };
  child = spawn(process.execPath, command, { env, stdio: "inherit" });
  child.on("exit", (code) => {
    followListed();
    child = undefined;
    console.error(
      `${code === 0 ? "Completed" : "Failed"} running '${file}'. Waiting for file changes before restarting...`,
    );
  });
}

function stop(signal, then) {
  if (child === undefined) return then();
  const ending = child;
  const impatience = setTimeout(() => ending.kill("SIGKILL"), TIME_TO_END);
  ending.removeAllListeners("exit").on("exit", () => {
    clearTimeout(impatience);
    child = undefined;
    then();
  });
  return ending.kill(signal);
}

function restart() {
  stop("SIGTERM", () => {
    console.error(`Restarting '${file}'`);
    start();
  });
}

process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => stop(signal, () => process.exit(128 + constants.signals[signal])));
}
writeFileSync(list, "");
watch(list, followListed);
follow(resolve(file));
start();
