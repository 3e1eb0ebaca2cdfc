// node:domain, which gathers the errors of a group of operations: https://nodejs.org/api/domain.html
//
// A domain follows callbacks as the store of an AsyncLocalStorage does.

import { AsyncLocalStorage } from "./async_hooks.js";
import { EventEmitter } from "./events/emitter.js";
import { interceptUncaught } from "./process/exceptions.js";
import { defineHidden } from "./support/classes.js";

/** Holds the domains that have been entered, outermost first. */
const storage = new AsyncLocalStorage({ defaultValue: [] });
/** @returns {Domain[]} */
const entered = () => /** @type {any} */ (storage.getStore());
const active = () => entered().at(-1) ?? null;

/** @param {Domain} domain @param {any} error @param {object} details */
function report(domain, error, details) {
  if (Object(error) === error) {
    defineHidden(error, "domain", domain);
    Object.assign(error, details);
  }
  // What the listener throws is for the domains around this one.
  const outside = entered().filter((other) => other !== domain);
  storage.enterWith(outside);
  domain.emit("error", error);
}

class Domain extends EventEmitter {
  /** @type {any[]} */
  members = [];

  enter() {
    storage.enterWith([...entered(), this]);
  }

  exit() {
    const depth = entered().lastIndexOf(this);
    if (depth >= 0) storage.enterWith(entered().slice(0, depth));
  }

  /** @param {any} emitter */
  add(emitter) {
    emitter.domain?.remove(emitter);
    defineHidden(emitter, "domain", this);
    this.members.push(emitter);
  }

  /** @param {any} emitter */
  remove(emitter) {
    emitter.domain = null;
    this.members = this.members.filter((member) => member !== emitter);
  }

  /** @param {Function} action @param {unknown[]} values */
  run(action, ...values) {
    return runIn(this, action, this, values);
  }

  /** @param {Function} callback */
  bind(callback) {
    const domain = this;
    /** @this {unknown} @param {unknown[]} values */
    function bound(...values) {
      return runIn(domain, callback, this, values);
    }
    defineHidden(bound, "domain", domain);
    return bound;
  }

  /** @param {Function} callback */
  intercept(callback) {
    const domain = this;
    /** @this {unknown} @param {unknown} error @param {unknown[]} values */
    return function (error, ...values) {
      if (!(error instanceof Error)) return runIn(domain, callback, this, values);
      return report(domain, error, { domainBound: callback, domainThrown: false });
    };
  }
}

/**
 * After an exception the domain stays entered, which is how it comes to hear of that.
 * @param {Domain} domain @param {Function} action @param {unknown} receiver @param {unknown[]} values
 */
function runIn(domain, action, receiver, values) {
  domain.enter();
  const result = Reflect.apply(action, receiver, values);
  domain.exit();
  return result;
}

/** Says whether a domain has taken the exception. @param {unknown} error @returns {boolean} */
function takeUncaught(error) {
  const domain = entered().findLast((each) => each.listenerCount("error") > 0);
  if (domain === undefined) return false;
  try {
    report(domain, error, { domainThrown: true });
  } catch (another) {
    if (!takeUncaught(another)) throw another;
  }
  return true;
}
interceptUncaught(takeUncaught);

const { init } = EventEmitter;
const { emit } = EventEmitter.prototype;

EventEmitter.init = function (options) {
  if (active() && !(this instanceof Domain)) defineHidden(this, "domain", active());
  Reflect.apply(init, this, [options]);
};

/** @this {any} */
EventEmitter.prototype.emit = function (event, ...values) {
  const { domain } = this;
  if (!(domain instanceof Domain) || this === process)
    return Reflect.apply(emit, this, [event, ...values]);
  if (event !== "error" || this.listenerCount("error") > 0)
    return runIn(domain, emit, this, [event, ...values]);
  report(domain, values[0], { domainEmitter: this, domainThrown: false });
  return false;
};
Reflect.set(EventEmitter, "usingDomains", true);
Reflect.defineProperty(process, "domain", { get: active, enumerable: true, configurable: true });

const create = () => new Domain();

export default {
  Domain,
  create,
  createDomain: create,
  get active() {
    return active();
  },
};
