// fs.watch: https://nodejs.org/api/fs.html#fswatchfilename-options-listener

import { codedError, invalidType, invalidValue } from "joke:errors";
import * as system from "joke:files";
import { bindAsyncContext, builtin, nextTick } from "joke:host";
import { isRegExp } from "joke:types";
import { onAbort } from "../events/abort.js";
import { EventEmitter } from "../events/emitter.js";
import { abortError, notSupported, warn } from "../support/errors.js";
import { matchesParsed, parseGlob } from "../support/glob.js";
import { Queue } from "../support/queue.js";
import { requireInteger, requireObject, requireOneOf } from "../support/validate.js";
import { SEPARATOR, booleanOption, childPath, toOptions, toPath, toText } from "./arguments.js";
import { lstat, readdir, stat } from "./entries.js";

/** @typedef {(kind: string, name: Buffer | undefined) => void} Observer */

/** The watch that the system names when it has had to drop changes. */
const OVERFLOW = -1;

/** @type {Map<number, Set<Observer>>} */
const observers = new Map();
/** The watchers that keep the event loop going. @type {Set<FSWatcher>} */
const referenced = new Set();
/** @type {number | undefined} */ let queue;
/** @type {number | undefined} */ let wait;

function updateWait() {
  if (observers.size === 0 && queue !== undefined) {
    system.cancel(wait);
    system.release(queue);
    queue = wait = undefined;
  }
  if (queue === undefined) return;
  wait ??= system.whenReady(deliver, queue, false);
  system.setReferenced(wait, referenced.size > 0);
}

function deliver() {
  wait = undefined;
  const changes = system.readChanges(queue);
  updateWait();
  for (const [watch, kind, name] of changes) {
    const told =
      watch === OVERFLOW
        ? [...observers.values()].flatMap((set) => [...set])
        : [...(observers.get(watch) ?? [])];
    for (const observer of told) observer(watch === OVERFLOW ? "lost" : kind, name);
  }
}

/** @param {any} path @param {Observer} observer @returns {() => void} Stops observing. */
function observe(path, observer) {
  if (!("addWatch" in system)) throw notSupported("fs.watch on this system");
  queue ??= system.openWatchQueue();
  try {
    const watch = system.addWatch(queue, path);
    if (!observers.has(watch)) observers.set(watch, new Set());
    observers.get(watch).add(observer);
    return () => {
      const others = observers.get(watch);
      if (!others?.delete(observer) || others.size > 0) return;
      observers.delete(watch);
      system.removeWatch(queue, watch);
      updateWait();
    };
  } finally {
    updateWait();
  }
}

/** @param {any} ignore @returns {(name: string) => boolean} */
function toIgnoreTest(ignore, name = "options.ignore") {
  if (ignore === undefined || ignore === null) return () => false;
  if (Array.isArray(ignore)) {
    const tests = ignore.map((part, index) => toIgnoreTest(part, `${name}[${index}]`));
    return (path) => tests.some((test) => test(path));
  }
  if (typeof ignore === "function") return ignore;
  if (isRegExp(ignore)) return (path) => path.search(ignore) >= 0;
  if (typeof ignore !== "string")
    throw invalidType(name, "of type string or function or an instance of RegExp", ignore);
  if (ignore === "") throw invalidValue(name, "must be a non-empty string", ignore);
  const pattern = parseGlob(ignore);
  return (path) =>
    matchesParsed(ignore.includes("/") ? path : builtin("path").basename(path), pattern, SEPARATOR);
}

class FSWatcher extends EventEmitter {
  #root;
  #encoding;
  #isRecursive;
  #isIgnored;
  /** How to stop observing each directory, by its path from the root. @type {Map<string, () => void> | undefined} */
  #stops = new Map();
  /** @type {(() => void) | undefined} */
  #stopListening;

  /** @param {any} root @param {Record<string, any>} options */
  constructor(root, options) {
    super();
    const isPersistent = booleanOption(options, "persistent", true);
    const mayBeMissing = !booleanOption(options, "throwIfNoEntry", true);
    this.#root = root;
    this.#encoding = options.encoding || "utf8";
    this.#isIgnored = toIgnoreTest(options.ignore);
    this.#isRecursive = options.recursive !== null && booleanOption(options, "recursive");
    try {
      this.#add("", false);
    } catch (error) {
      this.close();
      if (mayBeMissing && error.code === "ENOENT") return;
      throw Object.assign(error, { filename: error.path });
    }
    if (isPersistent) this.ref();
    if (options.signal?.aborted) nextTick(() => this.close());
    else if (options.signal) this.#stopListening = onAbort(options.signal, () => this.close());
  }

  /** @param {string} relative */
  #pathOf(relative) {
    return relative === "" ? this.#root : childPath(this.#root, relative);
  }

  /** What a new directory already holds was made before it could be observed. @param {string} folder @param {boolean} isNew */
  #add(folder, isNew) {
    const path = this.#pathOf(folder);
    const stop = observe(
      path,
      bindAsyncContext((kind, name) => this.#notice(folder, kind, name)),
    );
    this.#stops.get(folder)?.();
    this.#stops.set(folder, stop);
    if (!this.#isRecursive || !stat(undefined, path).isDirectory()) return;
    for (const entry of readdir(undefined, path, { withFileTypes: true })) {
      const relative = folder === "" ? entry.name : folder + SEPARATOR + entry.name;
      if (isNew) nextTick(() => this.#announce("rename", Buffer.from(relative)));
      if (entry.isDirectory()) this.#addIfPresent(relative, isNew);
    }
  }

  /** @param {string} folder @param {boolean} isNew */
  #addIfPresent(folder, isNew) {
    try {
      if (!this.#isIgnored(folder)) this.#add(folder, isNew);
    } catch (error) {
      if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw error;
    }
  }

  /** @param {string} folder @param {string} kind @param {Buffer | undefined} name */
  #notice(folder, kind, name) {
    if (this.#stops === undefined || kind === "end") return;
    if (kind === "lost") return void (folder === "" && this.emit("change", "rename", null));
    if (name === undefined) {
      if (folder === "")
        this.#announce(kind, Buffer.from(builtin("path").basename(toText(this.#root))));
      return;
    }
    const relative = folder === "" ? name : Buffer.from(childPath(folder, name));
    if (this.#isRecursive && kind === "rename") {
      try {
        this.#follow(relative.toString());
      } catch (error) {
        this.emit("error", error);
      }
    }
    this.#announce(kind, relative);
  }

  /** Keeps up with a directory that has come or gone. @param {string} relative */
  #follow(relative) {
    if (this.#stops.has(relative)) {
      for (const [folder, stop] of this.#stops) {
        if (folder !== relative && !folder.startsWith(relative + SEPARATOR)) continue;
        this.#stops.delete(folder);
        stop();
      }
    }
    const found = lstat(undefined, this.#pathOf(relative), { throwIfNoEntry: false });
    if (found?.isDirectory()) this.#addIfPresent(relative, true);
  }

  /** @param {string} kind @param {Buffer} name */
  #announce(kind, name) {
    if (this.#stops === undefined || this.#isIgnored(name.toString())) return;
    this.emit("change", kind, this.#encoding === "buffer" ? name : name.toString(this.#encoding));
  }

  ref() {
    if (this.#stops !== undefined) referenced.add(this);
    updateWait();
    return this;
  }

  unref() {
    referenced.delete(this);
    updateWait();
    return this;
  }

  close() {
    if (this.#stops === undefined) return;
    this.#stops.forEach((stop) => stop());
    this.#stops = undefined;
    this.#stopListening?.();
    this.unref();
    nextTick(() => this.emit("close"));
  }
}

/** @param {unknown} path @param {any} [options] @param {any} [listener] */
export function watch(path, options, listener) {
  if (typeof options === "function") listener = options;
  const watcher = new FSWatcher(toPath(path, "filename"), toOptions(options));
  return listener ? watcher.on("change", listener) : watcher;
}

/** `fsPromises.watch` @param {unknown} path @param {any} [options] */
export async function* iterateChanges(path, options = {}) {
  path = toPath(path, "filename");
  if (typeof options !== "string") requireObject(options, "options");
  options = toOptions(options);
  const { signal, maxQueue = 2048, overflow = "ignore" } = options;
  requireInteger(maxQueue, "options.maxQueue", 1);
  requireOneOf(overflow, "options.overflow", ["ignore", "error", "throw"]);
  if (signal?.aborted) throw abortError(signal);

  const changes = new Queue();
  const watcher = new FSWatcher(path, options);
  let failure;
  let wake = () => {};
  /** @param {unknown} error */
  const fail = (error) => {
    failure ??= error;
    wake();
  };
  watcher.on("error", fail);
  watcher.on("close", () => fail(signal?.aborted ? abortError(signal) : "closed"));
  watcher.on("change", (eventType, filename) => {
    if (changes.size < maxQueue) changes.push({ __proto__: null, eventType, filename });
    else if (overflow === "ignore") warn("fs.watch maxQueue exceeded");
    else
      fail(
        codedError("ERR_FS_WATCH_QUEUE_OVERFLOW", `fs.watch() queued more than ${maxQueue} events`),
      );
    wake();
  });
  try {
    while (failure !== "closed") {
      if (failure) throw failure;
      if (changes.size > 0) yield changes.shift();
      else await new Promise((resolve) => (wake = () => resolve(undefined)));
    }
  } finally {
    watcher.close();
  }
}
