// Mock functions, methods and properties: https://nodejs.org/api/test.html#mocking

import { invalidValue } from "joke:errors";
import { load } from "joke:host";
import { notSupported } from "../support/errors.js";
import {
  requireBoolean,
  requireFunction,
  requireInteger,
  requireObject,
} from "../support/validate.js";

class MockFunctionContext {
  #calls = [];
  /** What runs on the call of each number, in place of the implementation. @type {Map<number, Function>} */
  #exceptions = new Map();
  #original;
  #implementation;
  #times;
  #putBack;

  /** @param {Function} original @param {Function} implementation @param {number} times @param {() => void} [putBack] */
  constructor(original, implementation, times, putBack) {
    this.#original = original;
    this.#implementation = implementation;
    this.#times = times;
    this.#putBack = putBack;
  }

  /** @param {MockFunctionContext} context @returns {any} */
  static createFunction(context) {
    return new Proxy(context.#original, {
      apply: (_, receiver, values) => context.#run(values, receiver, undefined),
      construct: (target, values, newTarget) => context.#run(values, undefined, target, newTarget),
      get: (target, key, receiver) =>
        key === "mock" ? context : Reflect.get(target, key, receiver),
    });
  }

  /** @param {unknown[]} values @param {unknown} receiver @param {Function} [target] @param {Function} [newTarget] */
  #run(values, receiver, target, newTarget) {
    const number = this.#calls.length;
    const body = this.#exceptions.get(number) ?? this.#implementation;
    this.#exceptions.delete(number);
    if (number + 1 === this.#times) this.restore();
    const call = {
      arguments: values,
      error: undefined,
      result: undefined,
      stack: new Error(),
      target,
      this: receiver,
    };
    try {
      call.result = target
        ? (call.this = Reflect.construct(body, values, newTarget))
        : Reflect.apply(body, receiver, values);
      return call.result;
    } catch (error) {
      call.error = error;
      throw error;
    } finally {
      this.#calls.push(call);
    }
  }

  get calls() {
    return this.#calls.slice();
  }

  callCount() {
    return this.#calls.length;
  }

  /** @param {Function} implementation */
  mockImplementation(implementation) {
    requireFunction(implementation, "implementation");
    this.#implementation = implementation;
  }

  /** @param {Function} implementation */
  mockImplementationOnce(implementation, onCall = this.#calls.length) {
    requireFunction(implementation, "implementation");
    requireInteger(onCall, "onCall", this.#calls.length);
    this.#exceptions.set(onCall, implementation);
  }

  resetCalls() {
    this.#calls = [];
  }

  restore() {
    this.#implementation = this.#original;
    this.#putBack?.();
  }
}

class MockPropertyContext {
  #accesses = [];
  #exceptions = new Map();
  #value;
  #isWritable;
  #putBack;

  /** @param {object} object @param {string | symbol} key @param {unknown} value */
  constructor(object, key, value) {
    const descriptor = findDescriptor(object, key);
    if (!descriptor) throw invalidValue("propertyName", "is not a property of the object", key);
    this.#value = value;
    this.#isWritable = descriptor.writable !== false;
    this.#putBack = replace(object, key, {
      configurable: true,
      enumerable: descriptor.enumerable,
      get: () => this.#access("get", this.#value),
      set: (next) => this.mockImplementation(next),
    });
  }

  /** @param {"get" | "set"} type @param {unknown} usual */
  #access(type, usual) {
    const number = this.#accesses.length;
    const value = this.#exceptions.has(number) ? this.#exceptions.get(number) : usual;
    this.#exceptions.delete(number);
    this.#accesses.push({ type, value, stack: new Error() });
    return value;
  }

  get accesses() {
    return this.#accesses.slice();
  }

  accessCount() {
    return this.#accesses.length;
  }

  /** @param {unknown} value */
  mockImplementation(value) {
    if (!this.#isWritable) throw invalidValue("propertyName", "cannot be set", value);
    this.#value = this.#access("set", value);
  }

  /** @param {unknown} value */
  mockImplementationOnce(value, onAccess = this.#accesses.length) {
    requireInteger(onAccess, "onAccess", this.#accesses.length);
    this.#exceptions.set(onAccess, value);
  }

  resetAccesses() {
    this.#accesses = [];
  }

  restore() {
    this.#putBack();
  }
}

/** @param {object} object @param {PropertyKey} key @returns {PropertyDescriptor | undefined} */
function findDescriptor(object, key) {
  if (object === null) return undefined;
  return (
    Object.getOwnPropertyDescriptor(object, key) ??
    findDescriptor(Object.getPrototypeOf(object), key)
  );
}

/** Redefines a property, and gives a function that undoes that. @param {object} object @param {PropertyKey} key @param {PropertyDescriptor} descriptor */
export function replace(object, key, descriptor) {
  const before = Object.getOwnPropertyDescriptor(object, key);
  Object.defineProperty(object, key, descriptor);
  return () => void (before ? Object.defineProperty(object, key, before) : delete object[key]);
}

/** @param {any} options @returns {number} */
function readTimes(options) {
  requireObject(options, "options");
  const { times = Infinity } = options;
  if (times !== Infinity) requireInteger(times, "options.times", 1);
  return times;
}

export class MockTracker {
  /** @type {{ restore(): void }[]} */
  #mocks = [];
  #timers;

  get timers() {
    return (this.#timers ??= new (load("test/mock_timers.js").MockTimers)());
  }

  /** @param {any} original @param {any} implementation @param {any} options @returns {any} */
  fn(original = function () {}, implementation = original, options = {}) {
    if (typeof original === "object" && original !== null)
      return this.fn(undefined, undefined, original);
    if (typeof implementation === "object" && implementation !== null)
      return this.fn(original, original, implementation);
    requireFunction(original, "original");
    requireFunction(implementation, "implementation");
    return this.#track(new MockFunctionContext(original, implementation, readTimes(options)));
  }

  /** @param {MockFunctionContext} context */
  #track(context) {
    this.#mocks.push(context);
    return MockFunctionContext.createFunction(context);
  }

  /** @param {any} object @param {string | symbol} key @param {any} [implementation] @param {any} options @returns {any} */
  method(object, key, implementation = undefined, options = {}) {
    if (typeof implementation === "object" && implementation !== null)
      return this.method(object, key, undefined, implementation);
    if (typeof object !== "function") requireObject(object, "object");
    if (implementation !== undefined) requireFunction(implementation, "implementation");
    const times = readTimes(options);
    const { getter = false, setter = false } = options;
    requireBoolean(getter, "options.getter");
    requireBoolean(setter, "options.setter");
    if (getter && setter)
      throw invalidValue("options.setter", "cannot be used with 'options.getter'", setter);
    const part = getter ? "get" : setter ? "set" : "value";
    const original = part === "value" ? object[key] : findDescriptor(object, key)?.[part];
    if (typeof original !== "function")
      throw invalidValue("methodName", "must be a method", original);
    const { enumerable, configurable, ...rest } = findDescriptor(object, key) ?? {};
    const mock = this.#track(
      new MockFunctionContext(original, implementation ?? original, times, () => putBack()),
    );
    const kept = part === "value" ? { writable: rest.writable ?? true } : rest;
    const putBack = replace(object, key, {
      ...kept,
      enumerable,
      configurable: configurable || !Object.hasOwn(object, key),
      [part]: mock,
    });
    return mock;
  }

  /** @param {any} object @param {string | symbol} key @param {any} [implementation] @param {any} [options] */
  getter(object, key, implementation, options) {
    if (typeof implementation === "object")
      return this.method(object, key, undefined, { ...implementation, getter: true });
    return this.method(object, key, implementation, { ...options, getter: true });
  }

  /** @param {any} object @param {string | symbol} key @param {any} [implementation] @param {any} [options] */
  setter(object, key, implementation, options) {
    if (typeof implementation === "object")
      return this.method(object, key, undefined, { ...implementation, setter: true });
    return this.method(object, key, implementation, { ...options, setter: true });
  }

  /** @param {any} object @param {string | symbol} key @param {unknown[]} given The value, unless it stays. */
  property(object, key, ...given) {
    requireObject(object, "object");
    const context = new MockPropertyContext(object, key, given.length > 0 ? given[0] : object[key]);
    this.#mocks.push(context);
    return new Proxy(object, { get: (target, name) => (name === "mock" ? context : target[name]) });
  }

  module() {
    throw notSupported("mock.module");
  }

  /** The latest first, since one may be a mock of another. */
  restoreAll() {
    for (const mock of this.#mocks.toReversed()) mock.restore();
  }

  reset() {
    this.restoreAll();
    this.#timers?.reset();
    this.#mocks = [];
  }
}
