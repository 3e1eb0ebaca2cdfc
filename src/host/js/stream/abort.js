// Stopping a stream from outside: with a signal, by disposal, or whatever kind of stream it is.

import { invalidType } from "joke:errors";
import { nextTick } from "joke:host";
import { onAbort } from "../events/abort.js";
import { AbortError, abortError } from "../support/errors.js";
import { requireSignal } from "../support/validate.js";
import { finished } from "./finished.js";
import {
  hasBeenRead,
  hasBeenWritten,
  isDestroyed,
  isNodeStream,
  isWebStream,
  WEB_STATUS,
} from "./status.js";

/** @param {AbortSignal} signal @param {any} stream */
export function addAbortSignal(signal, stream) {
  requireSignal(signal, "signal");
  if (!isNodeStream(stream) && !isWebStream(stream)) {
    throw invalidType("stream", "an instance of ReadableStream, WritableStream, or Stream", stream);
  }
  const abort = () =>
    isWebStream(stream)
      ? stream[WEB_STATUS].abort(abortError(signal))
      : stream.destroy(abortError(signal));
  if (signal.aborted) abort();
  else finished(stream, onAbort(signal, abort));
  return stream;
}

/** @param {any} stream @param {unknown} [reason] */
export function destroyAny(stream, reason) {
  if (!stream || isDestroyed(stream)) return;
  const isComplete =
    (!stream.readable || hasBeenRead(stream)) && (!stream.writable || hasBeenWritten(stream));
  const error = reason || (isComplete ? reason : new AbortError());
  if (typeof stream.destroy === "function") {
    stream.destroy(error);
  } else if (typeof stream.close === "function") {
    stream.close();
  } else {
    nextTick(() => {
      if (error) stream.emit("error", error);
      nextTick(() => stream.emit("close"));
    });
  }
}

/** The body of `Symbol.asyncDispose`. @param {any} stream @param {boolean} isComplete @returns {Promise<null>} */
export function dispose(stream, isComplete) {
  const reason = stream.destroyed || isComplete ? null : new AbortError();
  if (!stream.destroyed) stream.destroy(reason);
  return new Promise((resolve, reject) => {
    finished(stream, (error) => (error && error !== reason ? reject(error) : resolve(null)));
  });
}
