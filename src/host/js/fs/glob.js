// fs.glob, which finds the paths that match a pattern.

import { invalidType } from "joke:errors";
import { builtin } from "joke:host";
import { ANY_DEPTH, matchesParsed, matchesPart, parseGlob } from "../support/glob.js";
import { requireObject, requireString } from "../support/validate.js";
import { NO_OPTIONS, booleanOption, toPath, toText } from "./arguments.js";
import { lstat, readdir, realpathNative, stat } from "./entries.js";
import { drive, promised, step } from "./forms.js";
import { direntFromStats } from "./stats.js";

/** @import { Part } from "../support/glob.js" */
/** @import { Done, Operation, Steps } from "./forms.js" */

const { basename, dirname, isAbsolute, join, resolve, sep } = builtin("path");

/** @param {unknown} patterns @param {string} name @returns {Part[][]} */
function parseAll(patterns, name) {
  if (!Array.isArray(patterns)) return parseAll([patterns], name);
  patterns.forEach((pattern) => requireString(pattern, name));
  return patterns.flatMap(parseGlob);
}

/** What cannot be read does not match. @param {Operation} operation @param {any[]} values @returns {Steps} */
function* attempt(operation, ...values) {
  try {
    return yield step(operation, ...values);
  } catch (error) {
    if (error.syscall === undefined) throw error;
    return undefined;
  }
}

class Search {
  /** Paths to visit, each with a pattern and how much of that it has matched. @type {[string, Part[], number][]} */
  #pending = [];
  #seen = new Set();
  #followed = new Set();
  #exclude;

  /** @param {unknown} patterns @param {any} options */
  constructor(patterns, options = NO_OPTIONS) {
    requireObject(options, "options");
    this.root = resolve(toText(toPath(options.cwd ?? ".", "options.cwd")));
    this.withFileTypes = options.withFileTypes;
    this.followSymlinks = booleanOption(options, "followSymlinks");
    const { exclude = [] } = options;
    if (typeof exclude !== "function" && !Array.isArray(exclude)) {
      throw invalidType("options.exclude", "of type function or an instance of Array", exclude);
    }
    this.#exclude = typeof exclude === "function" ? exclude : parseAll(exclude, "options.exclude");
    for (const parts of parseAll(patterns, "patterns").reverse()) {
      const root = typeof parts[0] === "string" ? parts[0] + sep : ".";
      this.#pending.push(isAbsolute(root) ? [root, parts, 1] : [".", parts, 0]);
    }
  }

  /** @param {string} path @param {any} entry */
  #isExcluded(path, entry) {
    const exclude = this.#exclude;
    if (typeof exclude === "function") return exclude(this.withFileTypes ? entry : path);
    return (
      exclude.length > 0 &&
      [path, resolve(this.root, path)].some((form) => matchesParsed(form, exclude, sep))
    );
  }

  /** @param {string} path @returns {Steps} */
  *#describe(path) {
    const full = resolve(this.root, path);
    const stats = yield* attempt(lstat, full);
    return stats && direntFromStats(basename(full), stats, dirname(full));
  }

  /** @param {string} full @param {any} entry @returns {Steps} */
  *#mayDescend(full, entry) {
    if (!entry.isSymbolicLink() || !this.followSymlinks) return entry.isDirectory();
    const target = yield* attempt(realpathNative, full);
    const link = `${yield* attempt(realpathNative, dirname(full))}${sep}${entry.name}`;
    if (target === undefined || link.startsWith(target + sep) || this.#followed.has(link))
      return false;
    this.#followed.add(link);
    return true;
  }

  /** Gives the next match, or nothing at the end. @returns {Steps} */
  *next() {
    while (this.#pending.length > 0) {
      const [path, parts, used] = this.#pending.pop();
      const [part, full] = [parts[used], resolve(this.root, path)];
      if (part === undefined) {
        const entry = !this.#seen.has(path) && (yield* this.#describe(path));
        this.#seen.add(path);
        if (entry) return this.withFileTypes ? entry : path;
      } else if (part === "") {
        if ((yield* attempt(stat, full))?.isDirectory())
          this.#pending.push([path, parts, used + 1]);
      } else if (typeof part === "string") {
        const child = join(path, part);
        const entry = yield* this.#describe(child);
        if (entry && !this.#isExcluded(child, entry)) this.#pending.push([child, parts, used + 1]);
      } else {
        yield* this.#expand(path, parts, used);
      }
    }
    return undefined;
  }

  /** @param {string} path @param {Part[]} parts @param {number} used @returns {Steps} */
  *#expand(path, parts, used) {
    const full = resolve(this.root, path);
    const entries = yield* attempt(readdir, full, { withFileTypes: true });
    if (entries === undefined) return;
    const isDeep = parts[used] === ANY_DEPTH;
    for (const entry of entries.reverse()) {
      const child = join(path, entry.name);
      if (!matchesPart(parts[used], entry.name) || this.#isExcluded(child, entry)) continue;
      if (isDeep && (yield* this.#mayDescend(join(full, entry.name), entry)))
        this.#pending.push([child, parts, used]);
      if (!isDeep || used === parts.length - 1) this.#pending.push([child, parts, used + 1]);
    }
    if (isDeep) this.#pending.push([path, parts, used + 1]);
  }

  /** @returns {Steps} */
  *all() {
    const found = [];
    for (let match = yield* this.next(); match !== undefined; match = yield* this.next())
      found.push(match);
    return found;
  }
}

/** @param {Done} done @param {unknown} patterns @param {unknown} [options] */
export function glob(done, patterns, options) {
  return drive(done, new Search(patterns, options).all());
}

/** `fsPromises.glob` @param {unknown} patterns @param {unknown} [options] */
export async function* iterateGlob(patterns, options) {
  const search = new Search(patterns, options);
  for (;;) {
    const match = await promised(drive, search.next());
    if (match === undefined) return;
    yield match;
  }
}
