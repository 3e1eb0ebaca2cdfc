// Readable streams as async iterators, and iterables as readable streams.

import { invalidType } from "joke:errors";
import { nextTick } from "joke:host";
import { ignore } from "../support/classes.js";
import { destroyAny } from "./abort.js";
import { finished } from "./finished.js";
import { combineErrors } from "./lifecycle.js";
import { Readable } from "./readable.js";
import { nullChunk } from "./side.js";

/** @param {any} stream @param {{ destroyOnReturn?: boolean }} [options] */
export function iterate(stream, options) {
  const readable =
    typeof stream.read === "function" ? stream : Readable.wrap(stream, { objectMode: true });
  return Object.assign(chunksOf(readable, options?.destroyOnReturn !== false), {
    stream: readable,
  });
}

/** @param {any} stream @param {boolean} destroysOnReturn */
async function* chunksOf(stream, destroysOnReturn) {
  let wake = ignore;
  let hasEnded = false;
  let failure;
  const onReadable = () => wake();
  stream.on("readable", onReadable);
  const stopWatching = finished(stream, { writable: false }, (error) => {
    hasEnded = true;
    failure = error;
    wake();
  });
  try {
    for (;;) {
      const chunk = stream.destroyed ? null : stream.read();
      if (chunk !== null) yield chunk;
      else if (failure) throw failure;
      else if (hasEnded) return;
      else await new Promise((resolve) => (wake = /** @type {() => void} */ (resolve)));
    }
  } catch (error) {
    failure = combineErrors(error, failure);
    throw failure;
  } finally {
    if ((failure || destroysOnReturn) && (!hasEnded || stream._readableState?.autoDestroy)) {
      destroyAny(stream, null);
    } else {
      stream.removeListener("readable", onReadable);
      stopWatching();
    }
  }
}

/** @param {any} Class Readable or a subclass. @param {any} iterable @param {object} [options] */
export function readableFrom(Class, iterable, options) {
  // Nobody wants these a character or a byte at a time.
  if (typeof iterable === "string" || iterable instanceof Buffer) {
    const whole = new Class({ objectMode: true, ...options });
    whole._read = () => {
      whole.push(iterable);
      whole.push(null);
    };
    return whole;
  }
  const isAsync = Boolean(iterable?.[Symbol.asyncIterator]);
  if (!isAsync && !iterable?.[Symbol.iterator])
    throw invalidType("iterable", "an instance of Iterable", iterable);
  const iterator = isAsync ? iterable[Symbol.asyncIterator]() : iterable[Symbol.iterator]();
  const readable = new Class({ objectMode: true, highWaterMark: 1, ...options });
  let isPulling = false;

  async function pull() {
    isPulling = true;
    try {
      for (let wantsMore = true; wantsMore;) {
        let step = iterator.next();
        if (isAsync && typeof step?.then === "function") step = await step;
        if (step.done) {
          readable.push(null);
          return;
        }
        const chunk = typeof step.value?.then === "function" ? await step.value : step.value;
        if (chunk === null) throw nullChunk();
        wantsMore = readable.push(chunk);
      }
      isPulling = false;
    } catch (error) {
      readable.destroy(error);
    }
  }

  /** @param {unknown} error */
  async function close(error) {
    if (error !== null && error !== undefined && typeof iterator.throw === "function") {
      const { value, done } = await iterator.throw(error);
      await value;
      if (done) return;
    }
    if (typeof iterator.return === "function") await (await iterator.return())?.value;
  }

  readable._read = () => {
    if (!isPulling) pull();
  };
  readable._destroy = (/** @type {unknown} */ error, /** @type {Function} */ callback) => {
    close(error).then(
      () => nextTick(callback, error),
      (other) => nextTick(callback, other || error),
    );
  };
  return readable;
}
