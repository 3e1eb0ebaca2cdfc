// node:async_hooks: https://nodejs.org/api/async_context.html
//
// The engine carries one value, the async context, into promise reactions and callbacks. Here it
// is a Map from each storage to its store, which is copied rather than changed.

import { codedRangeError, codedTypeError } from "joke:errors";
import { getAsyncContext, setAsyncContext } from "joke:host";
import { requireFunction, requireObject, requireString } from "./support/validate.js";

/** @param {unknown} context @param {Function} action @param {unknown} receiver @param {unknown[]} values */
function runIn(context, action, receiver, values) {
  const outer = getAsyncContext();
  setAsyncContext(context);
  try {
    return Reflect.apply(action, receiver, values);
  } finally {
    setAsyncContext(outer);
  }
}

export class AsyncLocalStorage {
  /** What the contexts know this storage by. A new key makes all of its stores unreachable. */
  #key = Symbol();
  #defaultValue;
  #name;

  /** @param {{ defaultValue?: unknown, name?: string }} options */
  constructor(options = {}) {
    requireObject(options, "options");
    this.#defaultValue = options.defaultValue;
    this.#name = options.name === undefined ? "" : `${options.name}`;
  }

  /** @param {Function} action */
  static bind(action) {
    return AsyncResource.bind(action);
  }

  static snapshot() {
    const context = getAsyncContext();
    return (/** @type {Function} */ action, /** @type {unknown[]} */ ...values) =>
      runIn(context, action, undefined, values);
  }

  get name() {
    return this.#name;
  }

  getStore() {
    const context = getAsyncContext();
    return context?.has(this.#key) ? context.get(this.#key) : this.#defaultValue;
  }

  /** @param {unknown} store */
  enterWith(store) {
    setAsyncContext(new Map(getAsyncContext()).set(this.#key, store));
  }

  /** @param {unknown} store @param {Function} action @param {unknown[]} values */
  run(store, action, ...values) {
    const outer = this.getStore();
    if (Object.is(outer, store)) return Reflect.apply(action, null, values);
    const before = getAsyncContext();
    this.enterWith(store);
    const entered = getAsyncContext();
    try {
      return Reflect.apply(action, null, values);
    } finally {
      // What other storages have entered meanwhile stays.
      if (getAsyncContext() === entered) setAsyncContext(before);
      else this.enterWith(outer);
    }
  }

  /** @param {Function} action @param {unknown[]} values */
  exit(action, ...values) {
    return this.run(undefined, action, ...values);
  }

  /** @param {unknown} store */
  withScope(store) {
    const outer = this.getStore();
    this.enterWith(store);
    let isOpen = true;
    const dispose = () => {
      if (isOpen) this.enterWith(outer);
      isOpen = false;
    };
    return { dispose, [Symbol.dispose]: dispose };
  }

  disable() {
    this.#key = Symbol();
  }
}

const TOP_LEVEL = { id: 1, triggerId: 0, resource: {} };
/** Only an AsyncResource has an identity: timers and promises run as the top level. */
let running = TOP_LEVEL;
let lastId = TOP_LEVEL.id;

export class AsyncResource {
  #context = getAsyncContext();
  #identity;

  /** @param {string} type @param {number | { triggerAsyncId?: number }} options */
  constructor(type, options = {}) {
    requireString(type, "type");
    const triggerId =
      typeof options === "number" ? options : (options.triggerAsyncId ?? running.id);
    if (!Number.isSafeInteger(triggerId) || triggerId < -1) {
      throw codedRangeError("ERR_INVALID_ASYNC_ID", `Invalid triggerAsyncId value: ${triggerId}`);
    }
    if (type === "") throw codedTypeError("ERR_ASYNC_TYPE", 'Invalid name for async "type": ');
    this.#identity = { id: ++lastId, triggerId, resource: this };
  }

  /** @param {Function} action @param {string} [type] @param {unknown} [receiver] */
  static bind(action, type = undefined, receiver = undefined) {
    requireFunction(action, "fn");
    return new AsyncResource(type || action.name || "bound-anonymous-fn").bind(action, receiver);
  }

  /** @param {Function} action @param {unknown} [receiver] @param {unknown[]} values */
  runInAsyncScope(action, receiver, ...values) {
    const outer = running;
    running = this.#identity;
    try {
      return runIn(this.#context, action, receiver, values);
    } finally {
      running = outer;
    }
  }

  /** @param {Function} action @param {unknown} [receiver] */
  bind(action, receiver = undefined) {
    requireFunction(action, "fn");
    const run = this.runInAsyncScope.bind(this);
    /** @this {unknown} @param {unknown[]} values */
    function bound(...values) {
      return run(action, receiver === undefined ? this : receiver, ...values);
    }
    return Object.defineProperty(bound, "length", { value: action.length });
  }

  emitDestroy() {
    return this;
  }

  asyncId() {
    return this.#identity.id;
  }

  triggerAsyncId() {
    return this.#identity.triggerId;
  }
}

export default {
  AsyncLocalStorage,
  AsyncResource,
  executionAsyncId: () => running.id,
  triggerAsyncId: () => running.triggerId,
  executionAsyncResource: () => running.resource,
};
