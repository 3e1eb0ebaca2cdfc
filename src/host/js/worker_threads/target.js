// MessageEvent, and the EventTarget with an emitter's methods that ports are.

import { codedTypeError } from "joke:errors";
import { inspect } from "joke:host";
import { targetListeners } from "joke:web";
import { webInterface } from "../support/classes.js";
import { requireFunction } from "../support/validate.js";
import { ends } from "./cloning.js";

/** The method that is told when the listeners of a type have changed. */
export const LISTENERS_CHANGED = Symbol("listenersChanged");

/** @param {unknown} port @param {string} name */
function requirePort(port, name) {
  if (ends.has(/** @type {object} */ (port))) return port;
  const message = `MessageEvent constructor: Expected eventInitDict.${name} ("${inspect(port)}") to be an instance of MessagePort.`;
  throw codedTypeError("ERR_INVALID_ARG_TYPE", message);
}

export class MessageEvent extends Event {
  #details;

  /** @param {string} type @param {any} [init] */
  constructor(type, init = undefined) {
    super(type, init);
    const { data = null, origin = "", lastEventId = "", source = null, ports = [] } = init ?? {};
    if (typeof ports?.[Symbol.iterator] !== "function") {
      throw new TypeError(
        `MessageEvent constructor: eventInitDict.ports (${inspect(ports)}) is not iterable.`,
      );
    }
    this.#details = {
      data,
      origin: `${origin}`,
      lastEventId: `${lastEventId}`,
      source: source === null ? null : requirePort(source, "source"),
      ports: Object.freeze([...ports].map((port, index) => requirePort(port, `ports[${index}]`))),
    };
  }

  /** Unlike the constructor, this can carry `undefined`. @param {string} type @param {unknown} data @param {unknown[]} [ports] */
  static carrying(type, data, ports) {
    const event = new MessageEvent(type, { ports });
    event.#details.data = data;
    return event;
  }

  get data() {
    return this.#details.data;
  }

  get origin() {
    return this.#details.origin;
  }

  get lastEventId() {
    return this.#details.lastEventId;
  }

  get source() {
    return this.#details.source;
  }

  get ports() {
    return this.#details.ports;
  }
}

export const { carrying } = MessageEvent;
Reflect.deleteProperty(MessageEvent, "carrying");
webInterface(MessageEvent);

export class MessageTarget extends EventTarget {
  /** @param {string} type @param {any} listener @param {any} [options] */
  addEventListener(type, listener, options) {
    super.addEventListener(type, listener, options);
    this[LISTENERS_CHANGED](type);
  }

  /** @param {string} type @param {any} listener @param {any} [options] */
  removeEventListener(type, listener, options) {
    super.removeEventListener(type, listener, options);
    this[LISTENERS_CHANGED](type);
  }
}

/** Gives a class `onmessage` and `onmessageerror`. @param {Function} targetClass */
export function defineHandlers(targetClass) {
  for (const type of ["message", "messageerror"]) {
    const handlers = new WeakMap();
    /** @this {any} @param {Event} event */
    const relay = function (event) {
      Reflect.apply(handlers.get(this), this, [event]);
    };
    Reflect.defineProperty(targetClass.prototype, `on${type}`, {
      enumerable: true,
      configurable: true,
      get() {
        return handlers.get(this) ?? null;
      },
      set(handler) {
        handlers.set(this, typeof handler === "function" ? handler : null);
        if (typeof handler === "function") this.addEventListener(type, relay);
        else this.removeEventListener(type, relay);
      },
    });
  }
}

/** A listener that is added as an emitter's gets the event's value, not the event. */
export class NodeEventTarget extends MessageTarget {
  /** For each type, from each such listener to what stands for it. @type {Map<string, Map<Function, Function>>} */
  #relays = new Map();
  #maxListeners = 10;

  /** @param {string} type @param {Function} listener @param {boolean} isOnce */
  #add(type, listener, isOnce) {
    requireFunction(listener, "listener");
    if (!this.#relays.has(type)) this.#relays.set(type, new Map());
    const relays = this.#relays.get(type);
    if (relays.has(listener)) return this;
    relays.set(listener, (/** @type {any} */ event) => {
      if (isOnce) this.off(type, listener);
      return Reflect.apply(listener, this, [
        event instanceof MessageEvent ? event.data : event.detail,
      ]);
    });
    this.addEventListener(type, relays.get(listener));
    return this;
  }

  /** @param {string} type @param {Function} listener */
  on(type, listener) {
    return this.#add(type, listener, false);
  }

  /** @param {string} type @param {Function} listener */
  addListener(type, listener) {
    return this.#add(type, listener, false);
  }

  /** @param {string} type @param {Function} listener */
  once(type, listener) {
    return this.#add(type, listener, true);
  }

  /** @param {string} type @param {Function} listener */
  off(type, listener) {
    const relay = this.#relays.get(type)?.get(listener);
    this.#relays.get(type)?.delete(listener);
    this.removeEventListener(type, relay ?? listener);
    return this;
  }

  /** @param {string} type @param {Function} listener */
  removeListener(type, listener) {
    return this.off(type, listener);
  }

  /** @param {string} [type] */
  removeAllListeners(type) {
    for (const each of type === undefined ? this.eventNames() : [type]) {
      this.#relays.delete(each);
      for (const listener of targetListeners(this, each)) this.removeEventListener(each, listener);
    }
    return this;
  }

  /** @param {string} type @param {unknown} [value] */
  emit(type, value) {
    const isHeard = this.listenerCount(type) > 0;
    const isMessage = type === "message" || type === "messageerror";
    this.dispatchEvent(
      isMessage ? carrying(type, value) : new CustomEvent(type, { detail: value }),
    );
    return isHeard;
  }

  /** @param {string} type */
  listenerCount(type) {
    return targetListeners(this, type).length;
  }

  eventNames() {
    const types = new Set([...this.#relays.keys(), "message", "messageerror", "close"]);
    return [...types].filter((type) => this.listenerCount(type) > 0);
  }

  /** @param {number} count */
  setMaxListeners(count) {
    this.#maxListeners = count;
    return this;
  }

  getMaxListeners() {
    return this.#maxListeners;
  }
}
