// Questions about any stream: ours, a package's own, or the web's.

/** A web stream's answers: `{ state, error, isDisturbed, closed, abort(reason) }`. */
export const WEB_STATUS = Symbol("webStatus");

/** @param {any} value */
export function isWebStream(value) {
  return typeof value === "object" && value !== null && WEB_STATUS in value;
}

/** @param {any} value */
export function isWebReadable(value) {
  return isWebStream(value) && typeof value.getReader === "function";
}

/** @param {any} value */
export function isWebWritable(value) {
  return isWebStream(value) && typeof value.getWriter === "function";
}

/** @param {any} value */
export function isWebPair(value) {
  return isWebReadable(value?.readable) && isWebWritable(value.writable);
}

/** @param {any} value */
export function hasReadableSide(value) {
  if (typeof value?.pipe !== "function" || typeof value.on !== "function") return false;
  // Every Writable inherits a `pipe`.
  return (
    !value._writableState ||
    (Boolean(value._readableState) && value._readableState.readable !== false)
  );
}

/** @param {any} value */
export function hasWritableSide(value) {
  if (typeof value?.write !== "function" || typeof value.on !== "function") return false;
  return !value._readableState || value._writableState?.writable !== false;
}

/** @param {any} value */
export function isNodeStream(value) {
  return (
    Boolean(value?._readableState || value?._writableState) ||
    hasReadableSide(value) ||
    hasWritableSide(value)
  );
}

/** @param {any} value */
export function isIterable(value) {
  return (
    typeof value?.[Symbol.asyncIterator] === "function" ||
    typeof value?.[Symbol.iterator] === "function"
  );
}

/** @param {any} stream @returns {boolean | null} */
export function isDestroyed(stream) {
  if (!isNodeStream(stream)) return null;
  return Boolean(stream.destroyed || (stream._writableState ?? stream._readableState)?.destroyed);
}

/** Whether `end` has been emitted, or with `orIsDue`, has only to be. @param {any} stream */
export function hasBeenRead(stream, orIsDue = false) {
  const state = stream._readableState;
  if (!state || state.errored) return false;
  return Boolean(state.endEmitted || (orIsDue && state.ended && state.length === 0));
}

/** The same for `finish`. @param {any} stream */
export function hasBeenWritten(stream, orIsDue = false) {
  const state = stream._writableState;
  if (stream.writableFinished === true) return true;
  if (!state || state.errored) return false;
  return Boolean(state.finished || (orIsDue && state.ended && state.length === 0));
}

/** @param {any} stream @returns {boolean | null} */
export function isReadable(stream) {
  if (isWebReadable(stream)) return stream[WEB_STATUS].state === "readable";
  if (typeof stream?.readable !== "boolean") return null;
  return !isDestroyed(stream) && hasReadableSide(stream) && stream.readable && !hasBeenRead(stream);
}

/** @param {any} stream @returns {boolean | null} */
export function isWritable(stream) {
  if (isWebWritable(stream)) return stream[WEB_STATUS].state === "writable";
  if (typeof stream?.writable !== "boolean") return null;
  return (
    !isDestroyed(stream) && hasWritableSide(stream) && stream.writable && !stream.writableEnded
  );
}

/** @param {any} stream */
export function errorOf(stream) {
  return stream._writableState?.errored || stream._readableState?.errored || undefined;
}

/** @param {any} stream */
export function isErrored(stream) {
  if (isWebStream(stream)) return stream[WEB_STATUS].state === "errored";
  return Boolean(
    stream &&
    (errorOf(stream) || stream._readableState?.errorEmitted || stream._writableState?.errorEmitted),
  );
}

/** @param {any} stream */
export function isDisturbed(stream) {
  if (isWebStream(stream)) return Boolean(stream[WEB_STATUS].isDisturbed);
  return Boolean(stream?.readableDidRead || stream?.readableAborted);
}
