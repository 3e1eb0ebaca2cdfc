// node:diagnostics_channel: https://nodejs.org/api/diagnostics_channel.html

import { invalidType } from "joke:errors";
import { nextTick } from "joke:host";
import { channels } from "./support/channels.js";
import { requireFunction } from "./support/validate.js";

const TRACE_EVENTS = ["start", "end", "asyncStart", "asyncEnd", "error"];

/** Keeps alive those with subscribers. @type {Set<Channel>} */
const inUse = new Set();
const collected = new FinalizationRegistry((/** @type {string | symbol} */ name) => {
  if (channels.get(name)?.deref() === undefined) channels.delete(name);
});

/** A subscriber's exception spares the publisher, and is uncaught on the next tick. @param {unknown} error */
function throwLater(error) {
  nextTick(() => {
    throw error;
  });
}

class Channel {
  /** Replaced, never changed, so that a subscriber may unsubscribe. @type {Function[]} */
  #subscribers = [];
  /** @type {Map<any, Function>} */
  #stores = new Map();

  /** @param {string | symbol} name */
  constructor(name) {
    this.name = name;
  }

  get hasSubscribers() {
    return this.#subscribers.length > 0 || this.#stores.size > 0;
  }

  #noteChange() {
    if (this.hasSubscribers) inUse.add(this);
    else inUse.delete(this);
  }

  /** @param {Function} subscriber */
  subscribe(subscriber) {
    requireFunction(subscriber, "subscription");
    this.#subscribers = [...this.#subscribers, subscriber];
    this.#noteChange();
  }

  /** @param {Function} subscriber */
  unsubscribe(subscriber) {
    const index = this.#subscribers.indexOf(subscriber);
    if (index < 0) return false;
    this.#subscribers = this.#subscribers.toSpliced(index, 1);
    this.#noteChange();
    return true;
  }

  /** @param {any} store @param {Function} transform */
  bindStore(store, transform = (/** @type {unknown} */ data) => data) {
    this.#stores.set(store, transform);
    this.#noteChange();
  }

  /** @param {any} store */
  unbindStore(store) {
    const wasBound = this.#stores.delete(store);
    this.#noteChange();
    return wasBound;
  }

  /** @param {unknown} message */
  publish(message) {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        throwLater(error);
      }
    }
  }

  /** @param {unknown} data @param {Function} action @param {unknown} [receiver] @param {unknown[]} values */
  runStores(data, action, receiver, ...values) {
    let run = () => {
      this.publish(data);
      return Reflect.apply(action, receiver, values);
    };
    for (const [store, transform] of this.#stores) {
      const inner = run;
      run = () => {
        let context;
        try {
          context = transform(data);
        } catch (error) {
          throwLater(error);
          return inner();
        }
        return store.run(context, inner);
      };
    }
    return run();
  }
}

/** @param {string | symbol} name @returns {Channel} */
function channel(name) {
  const known = channels.get(name)?.deref();
  if (known) return known;
  if (typeof name !== "string" && typeof name !== "symbol")
    throw invalidType("channel", "one of type string or symbol", name);
  const made = new Channel(name);
  channels.set(name, new WeakRef(made));
  collected.register(made, name);
  return made;
}

class TracingChannel {
  /** @type {Channel} */ start;
  /** @type {Channel} */ end;
  /** @type {Channel} */ asyncStart;
  /** @type {Channel} */ asyncEnd;
  /** @type {Channel} */ error;

  /** @param {string | Record<string, Channel>} given */
  constructor(given) {
    if (typeof given !== "string" && (typeof given !== "object" || given === null)) {
      throw invalidType(
        "nameOrChannels",
        "of type string or an instance of TracingChannel or Object",
        given,
      );
    }
    for (const event of TRACE_EVENTS) {
      this[event] = typeof given === "string" ? channel(`tracing:${given}:${event}`) : given[event];
      if (!(this[event] instanceof Channel))
        throw invalidType(`nameOrChannels.${event}`, "an instance of Channel", this[event]);
    }
  }

  get hasSubscribers() {
    return TRACE_EVENTS.some((event) => this[event].hasSubscribers);
  }

  /** @param {Record<string, Function>} handlers */
  subscribe(handlers) {
    for (const event of TRACE_EVENTS) if (handlers[event]) this[event].subscribe(handlers[event]);
  }

  /** @param {Record<string, Function>} handlers */
  unsubscribe(handlers) {
    return (
      TRACE_EVENTS.filter((event) => handlers[event] && !this[event].unsubscribe(handlers[event]))
        .length === 0
    );
  }

  /** @param {any} context @param {unknown} error */
  #publishError(context, error) {
    context.error = error;
    this.error.publish(context);
  }

  /** Runs the synchronous part of an operation between `start` and `end`. @param {any} context @param {() => unknown} action */
  #span(context, action) {
    return this.start.runStores(context, () => {
      try {
        return action();
      } catch (error) {
        this.#publishError(context, error);
        throw error;
      } finally {
        this.end.publish(context);
      }
    });
  }

  /** @param {Function} action @param {any} context @param {unknown} [receiver] @param {unknown[]} values */
  traceSync(action, context = {}, receiver = undefined, ...values) {
    if (!this.hasSubscribers) return Reflect.apply(action, receiver, values);
    return this.#span(context, () => (context.result = Reflect.apply(action, receiver, values)));
  }

  /** @param {Function} action @param {any} context @param {unknown} [receiver] @param {unknown[]} values */
  tracePromise(action, context = {}, receiver = undefined, ...values) {
    if (!this.hasSubscribers) return Reflect.apply(action, receiver, values);
    const finish = () => {
      this.asyncStart.publish(context);
      this.asyncEnd.publish(context);
    };
    const succeed = (/** @type {unknown} */ result) => {
      context.result = result;
      finish();
      return result;
    };
    const fail = (/** @type {unknown} */ error) => {
      this.#publishError(context, error);
      finish();
      throw error;
    };
    return this.#span(context, () =>
      Promise.resolve(Reflect.apply(action, receiver, values)).then(succeed, fail),
    );
  }

  /** @param {Function} action @param {number} position @param {any} context @param {unknown} [receiver] @param {any[]} values */
  traceCallback(action, position = -1, context = {}, receiver = undefined, ...values) {
    if (!this.hasSubscribers) return Reflect.apply(action, receiver, values);
    const callback = values.at(position);
    requireFunction(callback, "callback");
    /** @param {unknown} callbackReceiver @param {unknown[]} outcome */
    const answer = (callbackReceiver, outcome) => {
      if (outcome[0]) this.#publishError(context, outcome[0]);
      else context.result = outcome[1];
      return this.asyncStart.runStores(context, () => {
        try {
          return Reflect.apply(callback, callbackReceiver, outcome);
        } finally {
          this.asyncEnd.publish(context);
        }
      });
    };
    values.splice(position, 1, function (/** @type {unknown[]} */ ...outcome) {
      return answer(this, outcome);
    });
    return this.#span(context, () => Reflect.apply(action, receiver, values));
  }
}

export default {
  Channel,
  channel,
  hasSubscribers: (/** @type {string | symbol} */ name) =>
    channels.get(name)?.deref()?.hasSubscribers ?? false,
  subscribe: (/** @type {string | symbol} */ name, /** @type {Function} */ subscriber) =>
    channel(name).subscribe(subscriber),
  unsubscribe: (/** @type {string | symbol} */ name, /** @type {Function} */ subscriber) =>
    channel(name).unsubscribe(subscriber),
  tracingChannel: (/** @type {any} */ given) => new TracingChannel(given),
};
