// fs.watchFile, which compares a file's stats from time to time.

import { builtin, nextTick } from "joke:host";
import { EventEmitter } from "../events/emitter.js";
import { MAX_UINT32, requireFunction, requireInteger } from "../support/validate.js";
import { toPath, toText } from "./arguments.js";
import { stat } from "./entries.js";
import { emptyStats } from "./stats.js";

const COMPARED = ["mtimeMs", "ctimeMs", "birthtimeMs", "size", "mode", "uid", "gid", "ino", "dev"];

/** @type {Map<string, StatWatcher>} */
const watchers = new Map();

class StatWatcher extends EventEmitter {
  #timer;
  /** The stats from when the file last existed. @type {any} */
  #previous;
  /** Unknown until the first look. @type {boolean | undefined} */
  #exists;
  #isLooking = false;

  /** @param {string} path @param {{ interval?: number, persistent?: boolean, bigint?: boolean }} options */
  constructor(path, { interval = 5007, persistent = true, bigint = false }) {
    super();
    requireInteger(interval, "interval", 0, MAX_UINT32);
    this.#previous = emptyStats(bigint);
    this.#timer = setInterval(() => this.#look(path, bigint), interval);
    if (!persistent) this.unref();
    this.#look(path, bigint);
  }

  /** @param {string} path @param {boolean} bigint */
  #look(path, bigint) {
    if (this.#isLooking) return;
    this.#isLooking = true;
    /** @type {import("./forms.js").Callback} */
    const compare = (error, current) => {
      const [existed, previous] = [this.#exists, this.#previous];
      this.#isLooking = false;
      this.#exists = !error;
      this.#previous = current ?? previous;
      const differs = () =>
        existed === false || COMPARED.some((key) => current[key] !== previous[key]);
      const hasChanged = error ? existed !== false : existed !== undefined && differs();
      if (hasChanged && this.#timer) this.emit("change", current ?? emptyStats(bigint), previous);
    };
    stat(compare, path, { bigint });
  }

  ref() {
    this.#timer?.ref();
    return this;
  }

  unref() {
    this.#timer?.unref();
    return this;
  }

  stop() {
    if (this.#timer) nextTick(() => this.emit("stop"));
    clearInterval(this.#timer);
    this.#timer = undefined;
    for (const [path, watcher] of watchers) if (watcher === this) watchers.delete(path);
  }
}

/** @param {unknown} path */
const toKey = (path) => builtin("path").resolve(toText(toPath(path, "filename")));

/** @param {unknown} path @param {any} options @param {any} [listener] */
export function watchFile(path, options, listener) {
  const key = toKey(path);
  if (typeof options !== "object" || options === null)
    [options, listener] = [{}, listener ?? options];
  requireFunction(listener, "listener");
  if (!watchers.has(key)) watchers.set(key, new StatWatcher(key, options));
  return watchers.get(key).on("change", listener);
}

/** @param {unknown} path @param {any} [listener] */
export function unwatchFile(path, listener) {
  const watcher = watchers.get(toKey(path));
  if (typeof listener === "function") watcher?.removeListener("change", listener);
  else watcher?.removeAllListeners("change");
  if (watcher?.listenerCount("change") === 0) watcher.stop();
}
