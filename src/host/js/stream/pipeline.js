// `stream.pipeline`: joins streams, iterables and functions, and tears them all down if one fails.

import { codedError, codedTypeError, describeReceived, invalidType } from "joke:errors";
import { nextTick } from "joke:host";
import { onAbort } from "../events/abort.js";
import { ignore } from "../support/classes.js";
import { abortError, missingArguments } from "../support/errors.js";
import { optionalSignal, requireFunction } from "../support/validate.js";
import { destroyAny } from "./abort.js";
import { Duplex } from "./duplex.js";
import { finished } from "./finished.js";
import { iterate } from "./iteration.js";
import { alreadyDestroyed, combineErrors, prematureClose } from "./lifecycle.js";
import * as status from "./status.js";
import { PassThrough } from "./transform.js";

/** @param {string} expected @param {string} name @param {unknown} value */
export function invalidReturn(expected, name, value) {
  const message = `Expected ${expected} to be returned from the "${name}" function but got ${describeReceived(value)}.`;
  return codedTypeError("ERR_INVALID_RETURN_VALUE", message);
}

/** @param {any} source */
function asIterable(source) {
  if (status.isWebPair(source)) return source.readable;
  if (status.isIterable(source)) return source;
  if (status.hasReadableSide(source)) return iterate(source);
  throw invalidType(
    "val",
    "an instance of Readable, Iterable, AsyncIterable, ReadableStream, or TransformStream",
    source,
  );
}

class Pipeline {
  #callback;
  #controller = new AbortController();
  #stopHearingSignal = ignore;
  /** Each destroys one stage, unless that has finished. @type {((error: unknown) => void)[]} */
  #destroyers = [];
  /** Each takes our listeners off the last stage, which the caller may go on reading. @type {(() => void)[]} */
  #releases = [];
  #unfinished = 0;
  /** @type {any} */
  #error;
  #result;
  #hasReported = false;

  /** @param {(error: unknown, result: unknown) => void} callback @param {AbortSignal} [signal] */
  constructor(callback, signal) {
    this.#callback = callback;
    const abort = () => this.#noteFailure(abortError(signal));
    if (signal?.aborted) queueMicrotask(abort);
    else if (signal) this.#stopHearingSignal = onAbort(signal, abort);
  }

  /** @param {any[]} stages @param {boolean} endsLast @returns {any} The last stream. */
  connect(stages, endsLast) {
    let upstream;
    for (const [index, stage] of stages.entries()) {
      const isLast = index === stages.length - 1;
      const ends = !isLast || endsLast;
      if (status.isNodeStream(stage)) this.#supervise(stage, index > 0, isLast, ends);
      if (index === 0) {
        upstream = this.#open(stage);
      } else if (typeof stage === "function") {
        upstream = this.#call(stage, upstream, index, isLast);
      } else if (status.isNodeStream(stage)) {
        this.#feedStream(upstream, stage, isLast, ends);
        upstream = stage;
      } else if (status.isWebWritable(stage) || status.isWebPair(stage)) {
        this.#track(writeToWeb(asIterable(upstream), stage.writable ?? stage, ends));
        upstream = stage;
      } else {
        upstream = Duplex.from(stage);
      }
    }
    return upstream;
  }

  /** @param {any} source */
  #open(source) {
    if (typeof source !== "function") {
      const isUsable =
        status.isIterable(source) || status.hasReadableSide(source) || status.isWebPair(source);
      return isUsable ? source : Duplex.from(source);
    }
    const output = source({ signal: this.#controller.signal });
    if (!status.isIterable(output))
      throw invalidReturn("Iterable, AsyncIterable or Stream", "source", output);
    return output;
  }

  /** @param {Function} stage @param {any} upstream @param {number} index @param {boolean} isLast */
  #call(stage, upstream, index, isLast) {
    const output = stage(asIterable(upstream), { signal: this.#controller.signal });
    if (!isLast) {
      if (typeof output?.[Symbol.asyncIterator] === "function") return output;
      throw invalidReturn("AsyncIterable", `transform[${index - 1}]`, output);
    }
    // A pipeline always gives a stream, so that it can be a stage of another.
    const tail = new PassThrough({ objectMode: true });
    const then = output?.then;
    if (typeof then === "function") {
      const finish = this.#expect();
      const succeed = (/** @type {unknown} */ result) => {
        this.#result = result;
        if (result !== undefined && result !== null) tail.write(result);
        tail.end();
        finish();
      };
      then.call(output, succeed, (/** @type {unknown} */ error) => {
        tail.destroy(error);
        finish(error);
      });
    } else if (typeof output?.[Symbol.asyncIterator] === "function" || status.isWebPair(output)) {
      this.#track(writeToStream(asIterable(output), tail, true));
    } else {
      throw invalidReturn("AsyncIterable or Promise", "destination", output);
    }
    this.#destroyers.push((error) => error && tail.destroy(error));
    // The callback reports it.
    tail.on("error", ignore);
    this.#releases.push(() => tail.removeListener("error", ignore));
    return tail;
  }

  /** @param {any} stream @param {boolean} isWritten @param {boolean} isLast @param {boolean} isOurs Whether we end it. */
  #supervise(stream, isWritten, isLast, isOurs) {
    if (isWritten && (stream.closed || stream.destroyed)) {
      throw codedError("ERR_STREAM_UNABLE_TO_PIPE", "Cannot pipe to a closed or destroyed stream");
    }
    const stopWatching = isOurs ? this.#destroyOnFailure(stream, !isLast, isWritten) : ignore;
    /** @param {any} error */
    const onError = (error) => {
      // These two are what our own destroying causes.
      if (error && error.name !== "AbortError" && error.code !== "ERR_STREAM_PREMATURE_CLOSE")
        this.#noteFailure(error);
    };
    stream.on("error", onError);
    if (isLast && status.isReadable(stream))
      this.#releases.push(stopWatching, () => stream.removeListener("error", onError));
  }

  /** @param {any} stream @param {boolean} readable @param {boolean} writable */
  #destroyOnFailure(stream, readable, writable) {
    let isFinished = false;
    this.#destroyers.push((error) => {
      if (!isFinished && !stream._isStdio) destroyAny(stream, error || alreadyDestroyed("pipe"));
    });
    stream.on("close", () => (isFinished = true));
    return finished(stream, { readable, writable }, (error) => (isFinished = !error));
  }

  /** @param {any} source @param {any} destination @param {boolean} isLast @param {boolean} ends */
  #feedStream(source, destination, isLast, ends) {
    if (!status.hasReadableSide(source)) {
      this.#track(writeToStream(asIterable(source), destination, ends && !destination._isStdio));
      return;
    }
    const finishReading = this.#expect();
    const finishWriting = this.#expect();
    let hasEnded = false;
    destination.on("close", () => hasEnded || this.#noteFailure(prematureClose()));
    source.pipe(destination, { end: false });
    const end = () => {
      hasEnded = true;
      if (ends && !destination._isStdio) destination.end();
      else finishWriting();
    };
    if (status.hasBeenRead(source)) nextTick(end);
    else source.once("end", end);

    finished(source, { readable: true, writable: false }, (error) => {
      const state = source._readableState;
      // Closed with all of its data pushed: that can still be read.
      if (
        error?.code === "ERR_STREAM_PREMATURE_CLOSE" &&
        state?.ended &&
        !state.errored &&
        !state.errorEmitted &&
        !state.closeEmitted
      ) {
        source.once("end", finishReading).once("error", finishReading);
      } else {
        finishReading(error);
        if (error && (!ends || destination._isStdio)) finishWriting();
      }
    });
    const stopWatching = finished(destination, { readable: false, writable: true }, finishWriting);
    if (isLast && (status.isReadable(destination) || destination._isStdio))
      this.#releases.push(stopWatching);
  }

  /** @param {Promise<void>} work */
  #track(work) {
    const finish = this.#expect();
    work.then(() => finish(), finish);
  }

  /** Counts one more thing to wait for. @returns {(error?: unknown) => void} */
  #expect() {
    let isPending = true;
    this.#unfinished++;
    return (error) => {
      if (error) this.#noteFailure(error);
      if (isPending && --this.#unfinished === 0) this.#report();
      isPending = false;
    };
  }

  /** @param {any} error */
  #noteFailure(error) {
    const isOnlyEffect =
      this.#error?.code === "ERR_STREAM_PREMATURE_CLOSE" || this.#error?.name === "AbortError";
    if (
      !this.#error ||
      (isOnlyEffect && error.code !== "ERR_STREAM_PREMATURE_CLOSE" && error.name !== "AbortError")
    )
      this.#error = error;
    this.#tearDown();
  }

  #tearDown() {
    for (const destroy of this.#destroyers.splice(0)) destroy(this.#error);
    this.#stopHearingSignal();
    this.#controller.abort();
  }

  #report() {
    if (this.#hasReported) return;
    this.#hasReported = true;
    this.#tearDown();
    if (!this.#error) this.#releases.forEach((release) => release());
    nextTick(this.#callback, this.#error, this.#result);
  }
}

/** @param {AsyncIterable<unknown>} source @param {any} writable @param {boolean} ends */
async function writeToStream(source, writable, ends) {
  let wake = ignore;
  let isFinished = false;
  let failure;
  const onDrain = () => wake();
  async function waitForStream() {
    if (!isFinished) await new Promise((resolve) => (wake = /** @type {() => void} */ (resolve)));
    if (failure) throw failure;
  }
  writable.on("drain", onDrain);
  const stopWatching = finished(writable, { readable: false }, (error) => {
    isFinished = true;
    failure = error;
    wake();
  });
  try {
    if (writable.writableNeedDrain) await waitForStream();
    for await (const chunk of source) {
      if (!writable.write(chunk)) await waitForStream();
    }
    if (ends) {
      writable.end();
      await waitForStream();
    }
  } catch (error) {
    throw combineErrors(error, failure);
  } finally {
    stopWatching();
    writable.removeListener("drain", onDrain);
  }
}

/** @param {AsyncIterable<unknown>} source @param {any} writable @param {boolean} ends */
async function writeToWeb(source, writable, ends) {
  const writer = writable.getWriter();
  try {
    for await (const chunk of source) {
      await writer.ready;
      // `ready` and `close` report a failure.
      writer.write(chunk).catch(ignore);
    }
    await writer.ready;
    if (ends) await writer.close();
  } catch (error) {
    await writer.abort(error);
    throw error;
  }
}

/**
 * @param {any[]} given @param {(error: any, result: unknown) => void} callback
 * @param {{ signal?: AbortSignal, end?: boolean }} [options]
 */
export function runPipeline(given, callback, options) {
  const stages = given.length === 1 && Array.isArray(given[0]) ? given[0] : given;
  if (stages.length < 2) throw missingArguments("streams");
  optionalSignal(options?.signal);
  return new Pipeline(callback, options?.signal).connect(stages, options?.end !== false);
}

/** @param {any[]} stages */
export function pipeline(...stages) {
  const callback = stages.pop();
  requireFunction(callback, "streams[stream.length - 1]");
  return runPipeline(stages, callback);
}
