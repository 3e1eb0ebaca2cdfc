// What a test's function is given: https://nodejs.org/api/test.html#class-testcontext

import { builtin, load } from "joke:host";
import {
  requireFunction,
  requireInteger,
  requireNumber,
  requireObject,
  requireString,
} from "../support/validate.js";

/** Those that `assert.register` has added. @type {Map<string, Function>} */
export const customAssertions = new Map();

/** The number of assertions and subtests that a test has promised. */
class Plan {
  #expected;
  #wait;
  #actual = 0;
  #reached = Promise.withResolvers();

  /** @param {number} expected @param {boolean | number} wait */
  constructor(expected, wait) {
    this.#expected = expected;
    this.#wait = wait;
  }

  count() {
    if (++this.#actual === this.#expected) this.#reached.resolve(undefined);
  }

  async check() {
    if (this.#wait !== false && this.#actual < this.#expected) {
      const expire = () =>
        this.#reached.reject(
          new Error(
            `plan timed out after ${this.#wait}ms with ${this.#actual} assertions when expecting ${this.#expected}`,
          ),
        );
      const timer = this.#wait === true ? undefined : setTimeout(expire, this.#wait);
      await this.#reached.promise.finally(() => clearTimeout(timer));
    }
    if (this.#actual !== this.#expected)
      throw new Error(`plan expected ${this.#expected} assertions but received ${this.#actual}`);
  }
}

export class SuiteContext {
  #test;

  /** @param {any} test */
  constructor(test) {
    this.#test = test;
  }

  get name() {
    return this.#test.name;
  }

  get fullName() {
    return this.#test.lineage.map((each) => each.name).join(" > ");
  }

  get filePath() {
    return process.argv[1];
  }

  get signal() {
    return this.#test.controller.signal;
  }

  get passed() {
    return !this.#test.error;
  }

  get error() {
    return this.#test.error ?? null;
  }

  /** @param {string} message */
  diagnostic(message) {
    this.#test.diagnostics.push(message);
  }
}

export class TestContext extends SuiteContext {
  #test;
  #assert;

  /** @param {any} test */
  constructor(test) {
    super(test);
    this.#test = test;
  }

  get mock() {
    return (this.#test.mock ??= new (load("test/mock.js").MockTracker)());
  }

  /** The functions of node:assert, counted toward the plan. */
  get assert() {
    if (this.#assert) return this.#assert;
    const standard = Object.entries(builtin("assert")).filter(
      ([name]) => /^[a-z]/.test(name) && name !== "strict",
    );
    const snapshots = ["snapshot", "fileSnapshot"].map((name) => [
      name,
      (...values) => load("test/snapshot.js")[name](this, ...values),
    ]);
    const counted = [...standard, ...snapshots, ...customAssertions].map(([name, check]) => {
      const assertion = (/** @type {unknown[]} */ ...values) => {
        this.#test.plan?.count();
        return Reflect.apply(check, this, values);
      };
      return [name, assertion];
    });
    return (this.#assert = Object.fromEntries(counted));
  }

  /** @param {number} count @param {{ wait?: boolean | number }} options */
  plan(count, options = {}) {
    if (this.#test.plan) throw new Error("cannot set plan more than once");
    requireInteger(count, "count", 0);
    requireObject(options, "options");
    const { wait = false } = options;
    if (typeof wait !== "boolean") requireNumber(wait, "options.wait", 0);
    this.#test.plan = new Plan(count, wait);
  }

  /** @param {boolean} isOn */
  runOnly(isOn) {
    this.#test.runsOnly = Boolean(isOn);
  }

  /** @param {string} [reason] */
  skip(reason) {
    this.#test.skip = reason || true;
  }

  /** @param {string} [reason] */
  todo(reason) {
    this.#test.todo = reason || true;
  }

  /** @param {unknown[]} given */
  test(...given) {
    this.#test.plan?.count();
    return this.#test.add("test", given);
  }

  /** @param {Function} body @param {object} [options] */
  before(body, options) {
    this.#test.addHook("before", body, options);
  }

  /** @param {Function} body @param {object} [options] */
  after(body, options) {
    this.#test.addHook("after", body, options);
  }

  /** @param {Function} body @param {object} [options] */
  beforeEach(body, options) {
    this.#test.addHook("beforeEach", body, options);
  }

  /** @param {Function} body @param {object} [options] */
  afterEach(body, options) {
    this.#test.addHook("afterEach", body, options);
  }

  /** Calls `condition` until it stops throwing. @param {Function} condition @param {{ interval?: number, timeout?: number }} options */
  waitFor(condition, options = {}) {
    requireFunction(condition, "condition");
    requireObject(options, "options");
    const { interval = 50, timeout = 1000 } = options;
    requireNumber(interval, "options.interval", 0);
    requireNumber(timeout, "options.timeout", 0);
    const { promise, resolve, reject } = Promise.withResolvers();
    let cause;
    let retry;
    let isOver = false;
    const limit = setTimeout(() => reject(new Error("waitFor() timed out", { cause })), timeout);
    async function poll() {
      try {
        resolve(await condition());
      } catch (error) {
        cause = error;
        if (!isOver) retry = setTimeout(poll, interval);
      }
    }
    poll();
    return promise.finally(() => {
      isOver = true;
      [limit, retry].forEach(clearTimeout);
    });
  }
}

/** @param {string} name @param {Function} check */
export function registerAssertion(name, check) {
  requireString(name, "name");
  requireFunction(check, "fn");
  customAssertions.set(name, check);
}
