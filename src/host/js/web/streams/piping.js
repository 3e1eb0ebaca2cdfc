// Joining and splitting web streams: `pipeTo` and `tee`.

import { onAbort } from "../../events/abort.js";
import { ignore } from "../../support/classes.js";
import { optionalSignal } from "../../support/validate.js";
import { ByteSupply } from "./byte_supply.js";
import { dictionary, invalidState } from "./common.js";
import { ReadableStream, sourceOf } from "./readable.js";
import { WriterLock } from "./sink.js";
import { Lock } from "./source.js";
import { requireSink } from "./writable.js";

/**
 * Throws at once for a bad argument: https://streams.spec.whatwg.org/#readable-stream-pipe-to
 * @param {import("./source.js").Source} source @param {unknown} destination @param {string} name @param {object} [options]
 * @returns {Promise<void>}
 */
export function pipe(source, destination, name, options) {
  const sink = requireSink(destination, name);
  const { preventAbort, preventCancel, preventClose, signal } = dictionary(options, "options");
  optionalSignal(signal);
  if (sink.lock) throw invalidState("The WritableStream is locked");
  const reader = new Lock(source);
  const writer = new WriterLock(sink);
  const outcome = Promise.withResolvers();
  let latestWrite = Promise.resolve();
  let isStopping = false;
  let stopHearingSignal = ignore;
  source.isDisturbed = true;

  /** Lets the writes finish, takes one last step, and frees both streams. @param {() => unknown} lastStep @param {unknown[]} failure */
  async function stop(lastStep, ...failure) {
    if (isStopping) return;
    isStopping = true;
    try {
      for (let awaited; sink.state === "writable" && !sink.isClosing && awaited !== latestWrite;)
        await (awaited = latestWrite);
      await lastStep();
    } catch (error) {
      failure[0] = error;
    }
    writer.release();
    reader.release();
    stopHearingSignal();
    if (failure.length > 0) outcome.reject(failure[0]);
    else outcome.resolve(undefined);
  }

  const abortSink = (/** @type {unknown} */ reason) => preventAbort || sink.requestAbort(reason);
  const cancelSource = (/** @type {unknown} */ reason) => preventCancel || source.cancel(reason);
  const closeSink = () => {
    if (preventClose || sink.isClosing || sink.state === "closed") return undefined;
    return sink.state === "errored" ? Promise.reject(sink.error) : sink.close();
  };
  const abortBoth = () => {
    const { reason } = signal;
    stop(
      () =>
        Promise.all([
          sink.state === "writable" && abortSink(reason),
          source.state === "readable" && cancelSource(reason),
        ]),
      reason,
    );
  };
  const onSourceError = (/** @type {unknown} */ error) => stop(() => abortSink(error), error);
  const onSinkError = (/** @type {unknown} */ error) => stop(() => cancelSource(error), error);

  async function copy() {
    for (let hasMore = true; hasMore;) {
      await writer.ready.promise;
      if (isStopping) return;
      hasMore = await new Promise((resolve, error) => {
        const chunk = (/** @type {unknown} */ value) => {
          // Later, so that a script's `enqueue` never runs the sink's `write`.
          latestWrite = Promise.resolve()
            .then(() => sink.write(value))
            .catch(ignore);
          queueMicrotask(() => resolve(true));
        };
        reader.request({ chunk, close: () => resolve(false), error });
      });
    }
  }

  if (signal?.aborted) abortBoth();
  else if (source.state === "errored") onSourceError(source.error);
  else if (sink.state === "errored") onSinkError(sink.error);
  else if (source.state === "closed") stop(closeSink);
  else if (sink.isClosing || sink.state === "closed")
    onSinkError(invalidState("Destination WritableStream is closed"));
  else if (signal) stopHearingSignal = onAbort(signal, abortBoth);
  reader.closed.promise.then(() => stop(closeSink), onSourceError);
  writer.closed.promise.catch(onSinkError);
  // Whatever fails the copying also fails one of the streams.
  copy().catch(ignore);
  return outcome.promise;
}

/** Each branch of a stream of bytes gets its own copy. @param {import("./source.js").Source} source */
export function tee(source) {
  const lock = new Lock(source);
  const holdsBytes = source.supply instanceof ByteSupply;
  const cancelled = Promise.withResolvers();
  const reasons = [undefined, undefined];
  let cancelCount = 0;
  let isReading = false;
  let readsAgain = false;

  /** @param {any} chunk */
  function share(chunk) {
    readsAgain = false;
    const copies = [chunk, holdsBytes ? new Uint8Array(chunk) : chunk];
    supplies.forEach((supply, index) => supply.enqueue(copies[index]));
    isReading = false;
    if (readsAgain) pull();
  }

  function close() {
    for (const supply of supplies) {
      supply.close();
      if (holdsBytes && supply.source.state === "closed" && supply.request) supply.respond(0);
    }
    if (cancelCount < 2) cancelled.resolve(undefined);
  }

  function pull() {
    readsAgain = isReading;
    if (isReading) return;
    isReading = true;
    // A turn later, so that an error of the source reaches the branches first.
    lock.request({ chunk: (chunk) => queueMicrotask(() => share(chunk)), close, error: ignore });
  }

  const branches = [0, 1].map((index) => {
    const cancel = (/** @type {unknown} */ reason) => {
      reasons[index] = reason;
      if (++cancelCount === 2) cancelled.resolve(source.cancel(reasons));
      return cancelled.promise;
    };
    return new ReadableStream({ type: holdsBytes ? "bytes" : undefined, pull, cancel });
  });
  const supplies = branches.map((branch) => sourceOf(branch).supply);
  lock.closed.promise.catch((error) => {
    supplies.forEach((supply) => supply.fail(error));
    if (cancelCount < 2) cancelled.resolve(undefined);
  });
  return branches;
}
