// `stream.finished`: one callback for however a stream ends.

import { invalidType } from "joke:errors";
import { bindAsyncContext, nextTick } from "joke:host";
import { onAbort } from "../events/abort.js";
import { ignore, once } from "../support/classes.js";
import { abortError } from "../support/errors.js";
import { optionalSignal, requireFunction, requireObject } from "../support/validate.js";
import { listenerGroup } from "./legacy.js";
import { prematureClose } from "./lifecycle.js";
import * as status from "./status.js";

/**
 * @param {any} stream @param {any} options @param {(error?: any) => void} [callback]
 * @returns {() => void} Removes the listeners.
 */
export function finished(stream, options, callback) {
  if (callback === undefined && typeof options === "function") return finished(stream, {}, options);
  const settings = options ?? {};
  requireObject(settings, "options");
  requireFunction(callback, "callback");
  const { signal } = settings;
  optionalSignal(signal);

  let stopHearingSignal = ignore;
  let report = once(bindAsyncContext(callback));
  /** @param {unknown[]} outcome */
  const settle = (...outcome) => {
    stopHearingSignal();
    report.apply(stream, outcome);
  };
  const listeners = listenerGroup();
  const stop = () => {
    report = ignore;
    stopHearingSignal();
    listeners.removeAll();
  };

  if (status.isWebStream(stream)) {
    stream[status.WEB_STATUS].closed.then(
      () => nextTick(settle),
      (error) => nextTick(settle, error),
    );
  } else if (status.isNodeStream(stream)) {
    watch(stream, settings, listeners.listen, settle);
  } else {
    throw invalidType("stream", "an instance of ReadableStream, WritableStream, or Stream", stream);
  }

  const abort = () => {
    listeners.removeAll();
    settle(abortError(signal));
  };
  if (signal?.aborted) nextTick(abort);
  else if (signal) stopHearingSignal = onAbort(signal, abort);
  return stop;
}

/**
 * @param {any} stream @param {{ readable?: boolean, writable?: boolean, error?: boolean }} options
 * @param {(emitter: any, event: string, listener: (value?: any) => void) => void} listen
 * @param {(error?: unknown) => void} settle
 */
function watch(stream, options, listen, settle) {
  const { _readableState: reading, _writableState: writing } = stream;
  const canRead = status.hasReadableSide(stream);
  const canWrite = status.hasWritableSide(stream);
  const awaitsReading = options.readable ?? canRead;
  const awaitsWriting = options.writable ?? canWrite;
  const state = writing ?? reading;
  let isRead = status.hasBeenRead(stream, true);
  let isWritten = status.hasBeenWritten(stream, true);

  // A stream that closes itself is waited for, so that its resources are free by the callback.
  const closesItself =
    Boolean(state?.autoDestroy && state.emitClose && state.closed === false) &&
    canRead === awaitsReading &&
    canWrite === awaitsWriting;

  /** @param {boolean} awaitsOther @param {boolean} isOtherDone @param {unknown} isOtherOpen */
  const afterOneSide = (awaitsOther, isOtherDone, isOtherOpen) => {
    const willClose = closesItself && !stream.destroyed && (awaitsOther || !isOtherOpen);
    if (!willClose && (!awaitsOther || isOtherDone)) settle();
  };
  const onFinish = () => {
    isWritten = true;
    afterOneSide(awaitsReading, isRead, stream.readable);
  };
  const onEnd = () => {
    isRead = true;
    afterOneSide(awaitsWriting, isWritten, stream.writable);
  };
  const onClose = () => {
    const error = status.errorOf(stream);
    const missesEnd =
      awaitsReading &&
      canRead &&
      typeof stream.pause === "function" &&
      !isRead &&
      !status.hasBeenRead(stream);
    const missesFinish = awaitsWriting && !isWritten && !status.hasBeenWritten(stream, true);
    if (error && error !== true) settle(error);
    else if (missesEnd || missesFinish) settle(prematureClose());
    else settle();
  };

  if (awaitsWriting && !writing) {
    // Such a stream may never emit `finish`.
    for (const event of ["end", "close"])
      listen(stream, event, () => stream.writable || onFinish());
  }
  if (!closesItself && typeof stream.aborted === "boolean") listen(stream, "aborted", onClose);
  listen(stream, "end", onEnd);
  listen(stream, "finish", onFinish);
  if (options.error !== false) listen(stream, "error", settle);
  listen(stream, "close", onClose);

  // What has already happened will not be emitted again.
  const afterTheFact = () => {
    const error = status.errorOf(stream);
    if (error && error !== true) settle(error);
    else settle();
  };
  if (writing?.closed || reading?.closed) {
    nextTick(onClose);
  } else if (writing?.errorEmitted || reading?.errorEmitted) {
    if (!closesItself) nextTick(afterTheFact);
  } else {
    const isWritingOver = (isWritten || status.isWritable(stream) === false) && !writing?.pendingcb;
    const isReadingOver = isRead || status.isReadable(stream) === false;
    if (!awaitsReading && isWritingOver && (!closesItself || status.isReadable(stream)))
      nextTick(afterTheFact);
    if (!awaitsWriting && isReadingOver && (!closesItself || status.isWritable(stream)))
      nextTick(afterTheFact);
  }
}
