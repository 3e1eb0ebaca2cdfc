// The three forms of an operation on files: blocking, with a callback, and with a promise.
//
// An operation is written once. It takes a callback first, or `undefined` to block and return. Given
// `null` it checks its other arguments, and then complains that the callback is missing.

import { requireFunction } from "../support/validate.js";

/**
 * @typedef {(error: any, value?: any, extra?: any) => void} Callback
 * @typedef {Callback | undefined | null} Done
 * @typedef {(done: Done, ...values: any[]) => any} Operation
 * @typedef {Generator<(done: Done) => any, any, any>} Steps
 */

/** @template {Function} Named @param {string} name @param {Named} action */
export function named(name, action) {
  Reflect.defineProperty(action, "name", { value: name });
  return action;
}

/** @param {Operation} operation */
export function blocking(operation) {
  return named(`${operation.name}Sync`, function (/** @type {any[]} */ ...values) {
    return operation(undefined, ...values);
  });
}

/** @param {Operation} operation */
export function withCallback(operation) {
  return named(operation.name, function (/** @type {any[]} */ ...values) {
    let index = values.length - 1;
    while (index >= 0 && typeof values[index] !== "function") index--;
    if (index < 0) return void operation(null, ...values);
    const callback = values[index];
    values.length = index;
    operation(callback, ...values);
  });
}

/** @param {Operation} operation */
export function withPromise(operation) {
  return named(operation.name, (/** @type {any[]} */ ...values) => promised(operation, ...values));
}

/** @param {Operation} operation @param {any[]} values @returns {Promise<any>} */
export function promised(operation, ...values) {
  return new Promise((resolve, reject) => {
    operation((error, value) => (error ? reject(error) : resolve(value)), ...values);
  }).catch(throwWithCallers);
}

/** The system's error was made on no stack, but by now the functions that await it are known. @param {any} error */
function throwWithCallers(error) {
  if (error?.syscall !== undefined && error.code?.startsWith("ERR_") === false)
    Error.captureStackTrace(error, throwWithCallers);
  throw error;
}

/**
 * Does an operation, and makes something of its result.
 * @param {Done} done @param {(value: any) => any} reshape @param {Operation} operation @param {any[]} values
 */
export function reshaped(done, reshape, operation, ...values) {
  if (done === undefined) return reshape(operation(undefined, ...values));
  requireFunction(done ?? undefined, "cb");
  return operation(
    (error, value) => {
      if (error) return done(error);
      try {
        value = reshape(value);
      } catch (thrown) {
        return done(thrown);
      }
      return value === undefined ? done(null) : done(null, value);
    },
    ...values,
  );
}

/** One step for {@link drive}. @param {Operation} operation @param {any[]} values */
export function step(operation, ...values) {
  return (/** @type {Done} */ done) => operation(done, ...values);
}

/** A step that waits for a promise, which only the forms that do not block can. @param {unknown} value */
export function settled(value) {
  return (/** @type {Callback} */ done) => {
    Promise.resolve(value).then((result) => queueMicrotask(() => done(null, result)), done);
  };
}

/** Does an operation of many steps, each of which a generator yields. @param {Done} done @param {Steps} steps */
export function drive(done, steps) {
  if (done === undefined) {
    let next = steps.next();
    while (!next.done) {
      let value;
      try {
        value = next.value(undefined);
      } catch (error) {
        next = steps.throw(error);
        continue;
      }
      next = steps.next(value);
    }
    return next.value;
  }
  requireFunction(done ?? undefined, "cb");
  let hasWaited = false;
  /** @type {Callback} */
  const resume = (error, value) => {
    let next;
    try {
      next = error ? steps.throw(error) : steps.next(value);
    } catch (thrown) {
      return hasWaited ? done(thrown) : queueMicrotask(() => done(thrown));
    }
    if (next.done)
      return hasWaited ? done(null, next.value) : queueMicrotask(() => done(null, next.value));
    hasWaited = true;
    try {
      return next.value(resume);
    } catch (thrown) {
      return queueMicrotask(() => resume(thrown));
    }
  };
  return resume(null);
}
