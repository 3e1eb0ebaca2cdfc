// EventEmitter: https://nodejs.org/api/events.html#class-eventemitter
//
// Packages read `_events`, so it holds what they expect: under each event's name, its one listener
// or an array of several. Any object that borrows these methods becomes an emitter.

import { codedError } from "joke:errors";
import { functionMethods, inspect, load, nextTick } from "joke:host";
import { callable } from "../support/classes.js";
import { requireBoolean, requireFunction, requireNumber } from "../support/validate.js";

/** Unlike `Reflect.apply`, this lets compiled code inline the listener. @type {typeof Reflect.apply} */
const apply = functionMethods.call.bind(functionMethods.apply);

export const errorMonitor = Symbol("events.errorMonitor");
export const captureRejectionSymbol = Symbol.for("nodejs.rejection");
export const CAPTURES = Symbol("capturesRejections");

let defaultMaxListeners = 10;

export const EventEmitter = callable(
  function EventEmitter(options) {
    // Through the property, which packages such as `domain` replace.
    apply(Reflect.get(EventEmitter, "init"), this, [options]);
  },
  class {
    /** @type {Record<string | symbol, any>} */ _events;
    /** @type {number} */ _eventsCount;
    /** @type {number | undefined} */ _maxListeners;

    /** @this {any} @param {{ captureRejections?: boolean }} [options] */
    static init(options) {
      if (this._events === undefined || this._events === Object.getPrototypeOf(this)._events) {
        forgetListeners(this);
      }
      this._maxListeners ||= undefined;
      if (options?.captureRejections)
        requireBoolean(options.captureRejections, "options.captureRejections");
      if (options?.captureRejections || EventEmitter.prototype[CAPTURES]) this[CAPTURES] = true;
    }

    /** @param {number} limit */
    setMaxListeners(limit) {
      requireNumber(limit, "setMaxListeners", 0);
      this._maxListeners = limit;
      return this;
    }

    getMaxListeners() {
      return this._maxListeners ?? defaultMaxListeners;
    }

    /** @param {string | symbol} event @param {any[]} values */
    emit(event, ...values) {
      if (event === "error") announceError(this, values);
      const stored = this._events?.[event];
      if (stored === undefined) return false;
      if (typeof stored === "function") {
        const result = apply(stored, this, values);
        if (result !== undefined && this[CAPTURES]) watchResult(this, result, event, values);
        return true;
      }
      // A copy, since a listener may add or remove others.
      const listeners = stored.slice();
      for (let index = 0; index < listeners.length; index++) {
        const result = apply(listeners[index], this, values);
        if (result !== undefined && this[CAPTURES]) watchResult(this, result, event, values);
      }
      return true;
    }

    /** @param {string | symbol} event @param {Function} listener */
    addListener(event, listener) {
      add(this, event, listener, false);
      return this;
    }

    /** @type {(event: string | symbol, listener: Function) => this} */ on;
    /** @type {(event: string | symbol, listener: Function) => this} */ off;

    /** @param {string | symbol} event @param {Function} listener */
    prependListener(event, listener) {
      add(this, event, listener, true);
      return this;
    }

    /** @param {string | symbol} event @param {Function} listener */
    once(event, listener) {
      this.on(event, selfRemoving(this, event, listener));
      return this;
    }

    /** @param {string | symbol} event @param {Function} listener */
    prependOnceListener(event, listener) {
      this.prependListener(event, selfRemoving(this, event, listener));
      return this;
    }

    /** @param {string | symbol} event @param {Function} listener */
    removeListener(event, listener) {
      requireFunction(listener, "listener");
      const stored = this._events?.[event];
      if (stored === undefined) return this;
      if (typeof stored === "function") {
        if (!matches(stored, listener)) return this;
        forgetEvent(this, event);
      } else {
        let index = stored.length - 1;
        while (index >= 0 && !matches(stored[index], listener)) index--;
        if (index < 0) return this;
        if (index === 0) stored.shift();
        else stored.splice(index, 1);
        if (stored.length === 1) this._events[event] = stored[0];
      }
      if (this._events.removeListener !== undefined)
        this.emit("removeListener", event, unwrap(listener));
      return this;
    }

    /** @param {(string | symbol)[]} given One event, or none for all. */
    removeAllListeners(...given) {
      if (this._events === undefined) return this;
      const isHeard = this._events.removeListener !== undefined;
      if (given.length === 0) {
        if (isHeard) {
          for (const event of Reflect.ownKeys(this._events)) {
            if (event !== "removeListener") this.removeAllListeners(event);
          }
          // These go last, so that they hear of the others.
          this.removeAllListeners("removeListener");
        }
        forgetListeners(this);
      } else if (isHeard) {
        for (const listener of storedListeners(this, given[0]).reverse())
          this.removeListener(given[0], listener);
      } else if (this._events[given[0]] !== undefined) {
        forgetEvent(this, given[0]);
      }
      return this;
    }

    /** @param {string | symbol} event */
    listeners(event) {
      return storedListeners(this, event).map(unwrap);
    }

    /** @param {string | symbol} event */
    rawListeners(event) {
      return storedListeners(this, event);
    }

    /** @param {string | symbol} event @param {Function} [listener] */
    listenerCount(event, listener = undefined) {
      if (listener === undefined || listener === null) return countListeners(this, event);
      return storedListeners(this, event).filter((stored) => matches(stored, listener)).length;
    }

    eventNames() {
      return this._eventsCount > 0 ? Reflect.ownKeys(this._events) : [];
    }
  },
);

const { prototype } = EventEmitter;
/** As it is unless a script has replaced it. */
export const plainEmit = prototype.emit;
prototype.on = prototype.addListener;
prototype.off = prototype.removeListener;
prototype._events = undefined;
prototype._eventsCount = 0;
prototype._maxListeners = undefined;
Object.defineProperty(prototype, CAPTURES, { value: false, writable: true });

Object.defineProperties(EventEmitter, {
  defaultMaxListeners: {
    enumerable: true,
    get: () => defaultMaxListeners,
    set(limit) {
      requireNumber(limit, "defaultMaxListeners", 0);
      defaultMaxListeners = limit;
    },
  },
  captureRejections: {
    enumerable: true,
    get: () => prototype[CAPTURES],
    set(isOn) {
      requireBoolean(isOn, "EventEmitter.captureRejections");
      prototype[CAPTURES] = isOn;
    },
  },
});

/** @param {any} emitter @param {string | symbol} event @returns {number} */
export function countListeners(emitter, event) {
  const stored = emitter._events?.[event];
  if (stored === undefined) return 0;
  return typeof stored === "function" ? 1 : stored.length;
}

/** @param {any} emitter @param {string | symbol} event @returns {Function[]} */
function storedListeners(emitter, event) {
  const stored = emitter._events?.[event];
  if (stored === undefined) return [];
  return typeof stored === "function" ? [stored] : stored.slice();
}

/** The function that was given, whether or not `once` has wrapped it. @param {any} listener */
function unwrap(listener) {
  return listener.listener ?? listener;
}

/** @param {any} stored @param {Function} wanted */
function matches(stored, wanted) {
  return stored === wanted || stored.listener === wanted;
}

/** @param {any} emitter */
function forgetListeners(emitter) {
  emitter._events = { __proto__: null };
  emitter._eventsCount = 0;
}

/** @param {any} emitter @param {string | symbol} event */
function forgetEvent(emitter, event) {
  delete emitter._events[event];
  emitter._eventsCount--;
}

/** @param {any} emitter @param {string | symbol} event @param {Function} listener @param {boolean} isFirst */
function add(emitter, event, listener, isFirst) {
  requireFunction(listener, "listener");
  if (emitter._events === undefined) forgetListeners(emitter);
  if (emitter._events.newListener !== undefined)
    emitter.emit("newListener", event, unwrap(listener));

  let stored = emitter._events[event];
  if (stored === undefined) {
    emitter._events[event] = listener;
    emitter._eventsCount++;
    return;
  }
  if (typeof stored === "function") stored = emitter._events[event] = [stored];
  if (isFirst) stored.unshift(listener);
  else stored[stored.length] = listener;

  const limit = emitter._maxListeners ?? defaultMaxListeners;
  if (limit > 0 && stored.length > limit && !stored.warned) {
    stored.warned = true;
    warnOfLeak(emitter, event, stored.length, limit);
  }
}

/** @param {object} emitter @param {string | symbol} type @param {number} count @param {number} limit */
function warnOfLeak(emitter, type, count, limit) {
  const warning = new Error(
    `Possible EventEmitter memory leak detected. ${count} ${String(type)} listeners added to ` +
      `${inspect(emitter, { depth: -1 })}. MaxListeners is ${limit}. ` +
      "Use emitter.setMaxListeners() to increase limit",
  );
  Object.assign(warning, { name: "MaxListenersExceededWarning", emitter, type, count });
  load("support/errors.js").warn(warning);
}

/** @param {any} emitter @param {string | symbol} event @param {Function} listener */
function selfRemoving(emitter, event, listener) {
  requireFunction(listener, "listener");
  let hasRun = false;
  /** @param {any[]} values */
  function onceWrapper(...values) {
    if (hasRun) return undefined;
    hasRun = true;
    emitter.removeListener(event, onceWrapper);
    return apply(listener, emitter, values);
  }
  onceWrapper.listener = listener;
  return onceWrapper;
}

/** Tells the monitors of an error, and throws it if nothing listens. @param {any} emitter @param {any[]} values */
function announceError(emitter, values) {
  if (emitter._events?.[errorMonitor] !== undefined) emitter.emit(errorMonitor, ...values);
  if (emitter._events?.error !== undefined) return;
  const reason = values[0];
  if (reason instanceof Error) throw reason;
  let shown;
  try {
    shown = inspect(reason);
  } catch {
    shown = reason;
  }
  throw Object.assign(codedError("ERR_UNHANDLED_ERROR", `Unhandled error. (${shown})`), {
    context: reason,
  });
}

/**
 * Turns the rejection of what a listener returned into an error of its emitter.
 * @param {any} emitter @param {any} result @param {string | symbol} event @param {any[]} values
 */
function watchResult(emitter, result, event, values) {
  /** @param {unknown} reason */
  const report = (reason) => {
    if (typeof emitter[captureRejectionSymbol] === "function") {
      emitter[captureRejectionSymbol](reason, event, ...values);
      return;
    }
    // An `error` listener that rejects too must not start a loop.
    emitter[CAPTURES] = false;
    try {
      emitter.emit("error", reason);
    } finally {
      emitter[CAPTURES] = true;
    }
  };
  try {
    const then = result?.then;
    if (typeof then === "function")
      then.call(result, undefined, (reason) => nextTick(report, reason));
  } catch (error) {
    emitter.emit("error", error);
  }
}
