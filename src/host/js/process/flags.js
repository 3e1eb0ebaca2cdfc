// The flags of Node's that the host acts on, from `process.execArgv` and `NODE_OPTIONS`.

import { setResolution } from "joke:engine";
import { builtin, load } from "joke:host";

/** The flags that take a value, under each of their names. @type {Record<string, string>} */
const WITH_VALUES = {
  __proto__: null,
  "-r": "--require",
  "-C": "--conditions",
  "--experimental-loader": "--loader",
  "-e": "--eval",
  "-p": "--print",
  "-pe": "--print",
};
for (const name of `require import env-file env-file-if-exists eval print input-type disable-warning
  redirect-warnings unhandled-rejections conditions loader title stack-trace-limit`.split(/\s+/)) {
  WITH_VALUES[`--${name}`] = `--${name}`;
}

/** @param {string[]} words @returns {{ name: string, value?: string }[]} */
export function parseFlags(words) {
  const flags = [];
  for (let index = 0; index < words.length; index++) {
    const [, name, value] = /^(-[rC](?=.)|[^=]*)=?(.+)?$/s.exec(words[index]);
    flags.push(
      name in WITH_VALUES
        ? { name: WITH_VALUES[name], value: value ?? words[++index] }
        : { name, value },
    );
  }
  return flags;
}

/** Spaces part words, except between double quotes. @param {string} text */
function toWords(text) {
  return (text.match(/(?:"(?:\\.|[^"\\])*"|[^\s"])+/g) ?? []).map((word) =>
    word.replace(/"((?:\\.|[^"\\])*)"/g, (_, quoted) => quoted.replace(/\\(.)/g, "$1")),
  );
}

/** The value of each use of a flag, in order. @param {string} name @param {any} [given] `process`, while it is being made. */
export function flagValues(name, given = process) {
  const flags = [
    ...parseFlags(toWords(given.env.NODE_OPTIONS ?? "")),
    ...parseFlags(given.execArgv),
  ];
  return flags.filter((flag) => flag.name === name).map((flag) => flag.value ?? "");
}

function configure() {
  const isSet = (/** @type {string} */ name) => flagValues(name).length > 0;
  const keepsLinks = ["--preserve-symlinks", "--preserve-symlinks-main"].map(isSet);
  setResolution(flagValues("--conditions"), ...keepsLinks);
  for (const title of flagValues("--title")) process.title = title;
  for (const limit of flagValues("--stack-trace-limit")) Error.stackTraceLimit = Number(limit);
  if (isSet("--expose-gc") || isSet("--expose_gc")) {
    builtin("v8").setFlagsFromString("--expose-gc");
    Reflect.set(globalThis, "gc", load("v8.js").gc);
  }
}

/** Reads files of variables and requires modules. Gives the modules that are to be imported. */
export function preload() {
  // A later file wins, and loading never replaces a variable.
  for (const { name, value } of parseFlags(process.execArgv).reverse()) {
    const isWanted =
      name === "--env-file" || (name === "--env-file-if-exists" && builtin("fs").existsSync(value));
    if (isWanted) process.loadEnvFile(value);
  }
  configure();
  builtin("module")._preloadModules(flagValues("--require"));
  for (const specifier of flagValues("--loader"))
    builtin("module").register(specifier, builtin("url").pathToFileURL("./"));
  return flagValues("--import");
}
