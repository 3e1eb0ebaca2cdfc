// Converting between Node's streams and the web's: `toWeb` and `fromWeb`.

import { invalidType } from "joke:errors";
import { nextTick } from "joke:host";
import { isAnyArrayBuffer } from "joke:types";
import { ignore } from "../support/classes.js";
import { AbortError } from "../support/errors.js";
import { requireObject, requireOneOf } from "../support/validate.js";
import { ReadableStream } from "../web/streams/readable.js";
import { WritableStream } from "../web/streams/writable.js";
import { destroyAny } from "./abort.js";
import { Duplex } from "./duplex.js";
import { finished } from "./finished.js";
import { prematureClose } from "./lifecycle.js";
import { Readable } from "./readable.js";
import { isReadable, isWebReadable, isWebWritable, isWritable } from "./status.js";
import { Writable } from "./writable.js";

/** To the web, a stream that closes early was aborted. @param {any} error */
function forTheWeb(error) {
  return error?.code === "ERR_STREAM_PREMATURE_CLOSE"
    ? new AbortError(undefined, { cause: error })
    : error;
}

/** Calls back outside the promise, so that what the callback throws is uncaught. @param {Promise<unknown>} work @param {Function} callback */
function report(work, callback) {
  work.then(
    () => nextTick(callback),
    (error) => nextTick(callback, error ?? new AbortError()),
  );
}

/** @param {any} stream @param {{ strategy?: object, type?: "bytes" }} options */
export function readableToWeb(stream, options = {}) {
  if (typeof stream?._readableState !== "object")
    throw invalidType("streamReadable", "an instance of stream.Readable", stream);
  requireObject(options, "options");
  const { type } = options;
  requireOneOf(type, "options.type", ["bytes", undefined]);
  const { readableObjectMode: holdsObjects, readableHighWaterMark: highWaterMark } = stream;
  const size =
    holdsObjects || type ? undefined : (/** @type {ArrayLike<unknown>} */ chunk) => chunk.length;
  let isCancelled = false;

  /** @param {any} controller */
  function start(controller) {
    if (!isReadable(stream) && !stream.errored) return controller.close();
    finished(stream, { writable: false }, (error) => {
      if (isCancelled) return;
      if (error) {
        controller.error(forTheWeb(error));
      } else {
        controller.close();
        controller.byobRequest?.respond(0);
      }
    });
    return stream.pause().on("data", (/** @type {any} */ chunk) => {
      if (isCancelled) return;
      controller.enqueue(chunk instanceof Buffer && !holdsObjects ? new Uint8Array(chunk) : chunk);
      if (controller.desiredSize <= 0) stream.pause();
    });
  }

  /** @param {unknown} reason */
  function cancel(reason) {
    isCancelled = true;
    destroyAny(stream, reason);
  }

  return new ReadableStream(
    { type, start, pull: () => void stream.resume(), cancel },
    options.strategy ?? { highWaterMark, size },
  );
}

/** @param {any} stream */
export function writableToWeb(stream) {
  if (typeof stream?.write !== "function" || typeof stream.on !== "function") {
    throw invalidType("streamWritable", "an instance of stream.Writable", stream);
  }
  if (stream.destroyed || isWritable(stream) === false) {
    const closed = new WritableStream();
    closed.close();
    return closed;
  }
  /** The drain or the finish that the web stream waits for. @type {PromiseWithResolvers<void> | undefined} */
  let awaited;
  const wait = () => (awaited = Promise.withResolvers()).promise;
  const sink = {
    start(controller) {
      stream.on("drain", () => awaited?.resolve());
      finished(stream, { readable: false }, (error) => {
        if (error) awaited?.reject(forTheWeb(error));
        else awaited?.resolve();
        if (error || !awaited) controller.error(forTheWeb(error) ?? new AbortError());
      });
    },
    write(chunk) {
      const isBare = !stream.writableObjectMode && isAnyArrayBuffer(chunk);
      return stream.write(isBare ? new Uint8Array(chunk) : chunk)
        ? undefined
        : wait().finally(() => (awaited = undefined));
    },
    close() {
      if (stream.writableFinished) return undefined;
      stream.end();
      return wait();
    },
    abort: (reason) => destroyAny(stream, reason),
  };
  const size = stream.writableObjectMode
    ? undefined
    : (/** @type {any} */ chunk) => chunk?.byteLength ?? chunk?.length ?? 1;
  return new WritableStream(sink, { highWaterMark: stream.writableHighWaterMark, size });
}

/** @param {any} stream @param {{ readableType?: "bytes", type?: "bytes" }} options */
export function duplexToWeb(stream, options = {}) {
  if (!stream?._readableState || !stream._writableState)
    throw invalidType("duplex", "an instance of stream.Duplex", stream);
  requireObject(options, "options");
  return {
    readable: readableToWeb(stream, { type: options.readableType ?? options.type }),
    writable: writableToWeb(stream),
  };
}

/** @param {any} Class @param {any} readable @param {any} writable @param {object} options */
function fromWeb(Class, readable, writable, options) {
  requireObject(options, "options");
  const reader = readable?.getReader();
  const writer = writable?.getWriter();
  let isReaderOpen = Boolean(reader);
  let isWriterOpen = Boolean(writer);
  const stream = new Class({
    ...options,
    read() {
      reader.read().then(
        ({ value, done }) => stream.push(done ? null : value),
        (error) => destroyAny(stream, error),
      );
    },
    write(chunk, _encoding, callback) {
      report(
        writer.ready.then(() => writer.write(chunk)),
        callback,
      );
    },
    final(callback) {
      if (isWriterOpen) report(writer.close(), callback);
    },
    destroy(error, callback) {
      const endings = [
        isReaderOpen && reader.cancel(error),
        isWriterOpen && (error ? writer.abort(error) : writer.close()),
      ];
      Promise.allSettled(endings).then(() => nextTick(callback, error));
    },
  });
  const fail = (/** @type {unknown} */ error) => destroyAny(stream, error);
  reader?.closed.finally(() => (isReaderOpen = false)).then(ignore, fail);
  writer?.closed
    .finally(() => (isWriterOpen = false))
    .then(() => stream.writableEnded || fail(prematureClose()), fail);
  return stream;
}

/** @param {any} readable @param {object} options */
export function readableFromWeb(readable, options = {}) {
  if (!isWebReadable(readable))
    throw invalidType("readableStream", "an instance of ReadableStream", readable);
  return fromWeb(Readable, readable, undefined, options);
}

/** @param {any} writable @param {object} options */
export function writableFromWeb(writable, options = {}) {
  if (!isWebWritable(writable))
    throw invalidType("writableStream", "an instance of WritableStream", writable);
  return fromWeb(Writable, undefined, writable, options);
}

/** @param {any} pair @param {object} options */
export function duplexFromWeb(pair, options = {}) {
  requireObject(pair, "pair");
  requireObject(options, "options");
  const { readable, writable } = pair;
  if (!isWebReadable(readable))
    throw invalidType("pair.readable", "an instance of ReadableStream", readable);
  if (!isWebWritable(writable))
    throw invalidType("pair.writable", "an instance of WritableStream", writable);
  return fromWeb(Duplex, readable, writable, { allowHalfOpen: false, ...options });
}
