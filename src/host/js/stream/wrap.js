// Reading from a stream of the oldest kind, which only emits `data` and `end`.

import { destroyAny } from "./abort.js";
import { fail } from "./lifecycle.js";
import { Readable } from "./readable.js";

/** @param {any} readable @param {any} old */
export function feedFrom(readable, old) {
  let isPaused = false;
  old.on("data", (/** @type {unknown} */ chunk) => {
    if (readable.push(chunk) || !old.pause) return;
    isPaused = true;
    old.pause();
  });
  old.on("end", () => readable.push(null));
  old.on("error", (/** @type {unknown} */ error) => fail(readable, error));
  old.on("close", () => readable.destroy());
  old.on("destroy", () => readable.destroy());
  readable._read = () => {
    if (!isPaused) return;
    isPaused = false;
    old.resume?.();
  };
  for (const key of Object.keys(old)) {
    if (readable[key] === undefined && typeof old[key] === "function")
      readable[key] = old[key].bind(old);
  }
}

/** @param {any} old @param {object} [options] */
export function readableAround(old, options) {
  const readable = new Readable({
    objectMode: old.readableObjectMode ?? old.objectMode ?? true,
    ...options,
    destroy(error, callback) {
      destroyAny(old, error);
      callback(error);
    },
  });
  return readable.wrap(old);
}
