// The start and the end of a stream's life: `_construct`, errors and `destroy`.

import { codedError } from "joke:errors";
import { load, nextTick } from "joke:host";

/** What `destroy` has left to do once `_construct` has called back. */
const deferredTeardowns = new WeakMap();

export function calledBackTwice() {
  return codedError("ERR_MULTIPLE_CALLBACK", "Callback called multiple times");
}

/** @param {string} method */
export function alreadyDestroyed(method) {
  return codedError("ERR_STREAM_DESTROYED", `Cannot call ${method} after a stream was destroyed`);
}

export function prematureClose() {
  return codedError("ERR_STREAM_PREMATURE_CLOSE", "Premature close");
}

/** Sets a field on each side that a stream has. @param {any} stream @param {string} field @param {unknown} value */
function mark(stream, field, value) {
  if (stream._readableState) stream._readableState[field] = value;
  if (stream._writableState) stream._writableState[field] = value;
}

/** @param {any} stream @param {string} field */
function eitherSide(stream, field) {
  return stream._writableState?.[field] || stream._readableState?.[field];
}

/** Each side remembers its first error. @param {any} stream @param {unknown} error */
export function recordError(stream, error) {
  if (!error) return;
  if (stream._readableState) stream._readableState.errored ||= error;
  if (stream._writableState) stream._writableState.errored ||= error;
}

/** @param {any} stream @param {unknown} error */
function emitErrorOnce(stream, error) {
  if (eitherSide(stream, "errorEmitted")) return;
  mark(stream, "errorEmitted", true);
  stream.emit("error", error);
}

/**
 * Takes the methods that a constructor's options give, and starts `_construct`.
 * @param {any} stream @param {any} options @param {string[]} methods Their names, without the `_`.
 */
export function begin(stream, options, methods) {
  if (options) {
    for (const name of methods) {
      if (typeof options[name] === "function") stream[`_${name}`] = options[name];
    }
    if (options.signal) load("stream/abort.js").addAbortSignal(options.signal, stream);
  }
  if (typeof stream._construct !== "function") return;
  // A subclass may call two parents' constructors on one object.
  const isStarted =
    stream._readableState?.constructed === false || stream._writableState?.constructed === false;
  mark(stream, "constructed", false);
  if (!isStarted) nextTick(construct, stream);
}

/** @param {any} stream */
function construct(stream) {
  let hasAnswered = false;
  /** @param {unknown} error */
  const finish = (error) => {
    if (hasAnswered) {
      fail(stream, error ?? calledBackTwice());
      return;
    }
    hasAnswered = true;
    mark(stream, "constructed", true);
    if (eitherSide(stream, "destroyed")) {
      deferredTeardowns.get(stream)?.(error);
    } else if (error) {
      fail(stream, error, true);
    } else {
      stream._readableState?.afterConstruct();
      stream._writableState?.afterConstruct();
    }
  };
  try {
    stream._construct((/** @type {unknown} */ error) => nextTick(finish, error));
  } catch (error) {
    nextTick(finish, error);
  }
}

/**
 * Destroys a stream with an error, or only emits that if `autoDestroy` is off.
 * @param {any} stream @param {unknown} error @param {boolean} waitsForTick
 */
export function fail(stream, error, waitsForTick = false) {
  if (eitherSide(stream, "destroyed")) return;
  if (eitherSide(stream, "autoDestroy")) {
    stream.destroy(error);
  } else if (error) {
    recordError(stream, error);
    if (waitsForTick) nextTick(emitErrorOnce, stream, error);
    else emitErrorOnce(stream, error);
  }
}

/** One error for two, with the first one's message and code. @param {any} first @param {any} second */
export function combineErrors(first, second) {
  if (!first || !second || first === second) return first || second;
  if (Array.isArray(first.errors)) {
    first.errors.push(second);
    return first;
  }
  return Object.assign(new AggregateError([first, second], first.message), { code: first.code });
}

/** @param {any} stream @param {unknown} error @param {Function} [callback] */
export function destroyStream(stream, error, callback) {
  if (eitherSide(stream, "destroyed")) {
    if (typeof callback === "function") callback();
    return;
  }
  recordError(stream, error);
  mark(stream, "destroyed", true);
  if ((stream._writableState ?? stream._readableState).constructed) {
    tearDown(stream, error, callback);
  } else {
    deferredTeardowns.set(stream, (other) =>
      tearDown(stream, combineErrors(error, other), callback),
    );
  }
}

/** @param {any} stream @param {unknown} reason @param {Function} [callback] */
function tearDown(stream, reason, callback) {
  let hasAnswered = false;
  /** @param {unknown} error */
  const finish = (error) => {
    if (hasAnswered) return;
    hasAnswered = true;
    recordError(stream, error);
    mark(stream, "closed", true);
    if (typeof callback === "function") callback(error);
    nextTick(announceClose, stream, error);
  };
  try {
    stream._destroy(reason || null, finish);
  } catch (error) {
    finish(error);
  }
}

/** @param {any} stream @param {unknown} error */
function announceClose(stream, error) {
  if (error) emitErrorOnce(stream, error);
  mark(stream, "closeEmitted", true);
  if (eitherSide(stream, "emitClose")) stream.emit("close");
}

/** Brings a destroyed stream back to life, as the standard streams need. @param {any} stream */
export function revive(stream) {
  const fresh = {
    constructed: true,
    closed: false,
    closeEmitted: false,
    destroyed: false,
    errored: null,
    errorEmitted: false,
  };
  const { _readableState: reading, _writableState: writing } = stream;
  if (reading) {
    const ended = reading.readable === false;
    Object.assign(reading, fresh, { reading: false, ended, endEmitted: ended });
  }
  if (writing) {
    const ended = writing.writable === false;
    Object.assign(writing, fresh, {
      finalCalled: false,
      prefinished: false,
      ended,
      ending: ended,
      finished: ended,
    });
  }
}
