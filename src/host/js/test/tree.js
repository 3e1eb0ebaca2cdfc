// Tests and suites: choosing them, running them with their hooks, and reporting them in order.

import { invalidType } from "joke:errors";
import { builtin } from "joke:host";
import { AsyncLocalStorage } from "../async_hooks.js";
import { onAbort } from "../events/abort.js";
import { ignore } from "../support/classes.js";
import {
  MAX_INT32,
  optionalSignal,
  requireFunction,
  requireInteger,
  requireNumber,
} from "../support/validate.js";
import { SuiteContext, TestContext } from "./context.js";
import { elapsedSince, failure } from "./events.js";
import { settings } from "./settings.js";

/** The test or suite whose code is running. */
export const running = new AsyncLocalStorage();

/** @param {any} options */
function checkOptions({ concurrency, timeout, signal, plan }) {
  if (typeof concurrency === "number") requireInteger(concurrency, "options.concurrency", 1);
  else if (concurrency !== undefined && concurrency !== null && typeof concurrency !== "boolean") {
    throw invalidType("options.concurrency", "one of type boolean or number", concurrency);
  }
  if (timeout !== undefined && timeout !== null && timeout !== Infinity)
    requireNumber(timeout, "options.timeout", 0, MAX_INT32);
  if (plan !== undefined) requireInteger(plan, "options.plan", 0);
  optionalSignal(signal);
}

/** A function that takes a second parameter says when it is done by calling that. @param {Function} body @param {object} context */
function perform(body, context) {
  return new Promise((resolve, reject) => {
    if (body.length < 2) return resolve(body.call(context, context));
    const result = body.call(context, context, (/** @type {unknown} */ error) =>
      queueMicrotask(() => (error ? reject(error) : resolve(undefined))),
    );
    if (typeof result?.then === "function")
      reject(new Error("passed a callback but also returned a Promise"));
    return undefined;
  });
}

export class Test {
  /** @type {Test[]} */
  children = [];
  /** @type {Record<string, { body: Function, options: any }[]>} */
  hooks = { before: [], after: [], beforeEach: [], afterEach: [] };
  /** @type {string[]} */
  diagnostics = [];
  /** @type {any} */
  error;
  /** Set by the context, if the test asks for them. @type {any} */
  plan;
  /** @type {any} */
  mock;
  isDone = false;
  /** Whether only the subtests marked `only` run. */
  runsOnly = false;
  controller = new AbortController();
  #body;
  #options;
  #done = Promise.withResolvers();
  /** Resolved to cut the test short. */
  #interruption = Promise.withResolvers();
  #isStarted = false;
  #isOmitted = false;
  #isAnnounced = false;
  #duration = 0;
  #startedChildren = 0;
  #runningChildren = 0;
  #reportedChildren = 0;
  #numberedChildren = 0;
  /** Children wait for this: the definition of a suite, and the `before` hooks. @type {Promise<unknown>} */
  #preparation = Promise.resolve();
  #runsHooksAtOnce = false;

  /** @param {Test | undefined} parent @param {"test" | "suite"} type @param {string} name @param {any} options @param {Function} body */
  constructor(parent, type, name, options, body) {
    checkOptions(options);
    this.parent = parent;
    this.type = type;
    this.name = name;
    /** @type {number} */
    this.nesting = parent ? parent.nesting + 1 : -1;
    /** @type {(event: import("./events.js").TestEvent) => void} */
    this.emit = parent?.emit ?? options.emit;
    this.skip = options.skip;
    this.todo = options.todo || parent?.todo;
    this.timeout = options.timeout ?? parent?.timeout ?? settings.timeout;
    const concurrency = options.concurrency ?? parent?.concurrency ?? 1;
    this.concurrency = concurrency === true ? Infinity : concurrency || 1;
    this.#options = options;
    this.#body = body;
    /** @type {any} */
    this.context = type === "suite" ? new SuiteContext(this) : new TestContext(this);
    const [site] = builtin("util").getCallSites(1);
    this.place = { file: site?.scriptName, line: site?.lineNumber, column: site?.columnNumber };
    this.#isStarted = this.#runsHooksAtOnce = !parent;
  }

  get done() {
    return this.#done.promise;
  }

  /** From the outermost suite to this one. @returns {Test[]} */
  get lineage() {
    return this.parent ? [...this.parent.lineage, this] : [];
  }

  /**
   * @param {"test" | "suite"} type @param {any[]} given Any of a name, options and a function, in that order.
   * @param {object} [overrides] @returns {Promise<unknown>}
   */
  add(type, given, overrides) {
    const body = given.find((value) => typeof value === "function") ?? ignore;
    const options = {
      ...given.find((value) => typeof value === "object" && value !== null),
      ...overrides,
    };
    const name =
      (typeof given[0] === "string" && given[0]) ||
      options.name ||
      (body !== ignore && body.name) ||
      "<anonymous>";
    const child = new Test(this.isDone ? this.#root : this, type, name, options, body);
    if (this.isDone)
      child.fail("parentAlreadyFinished", "test could not be started because its parent finished");
    child.parent.children.push(child);
    child.#emit("test:enqueue", { type });
    if (type === "suite" && !child.skip) {
      const definition = new Promise((resolve) =>
        resolve(running.run(child, () => body.call(child.context, child.context))),
      );
      child.#preparation = definition.catch((error) => child.fail("testCodeFailure", error));
    }
    // A file's own tests start once it has defined them all, so that `only` can be seen.
    if (child.parent.parent) child.parent.#startChildren();
    else queueMicrotask(() => child.parent.#startChildren());
    // Awaiting a test in its suite's definition would wait for ever.
    return this.type === "suite" && this.parent ? Promise.resolve() : child.done;
  }

  /** @returns {Test} */
  get #root() {
    return this.parent ? this.parent.#root : this;
  }

  /** @param {string} kind @param {Function} body @param {any} [options] */
  addHook(kind, body, options) {
    requireFunction(body, "fn");
    checkOptions(options ?? {});
    const hook = { body, options: options ?? {} };
    if (kind !== "before" || !this.#runsHooksAtOnce) {
      this.hooks[kind].push(hook);
    } else {
      const earlier = this.hooks.before.push(hook) > 1 ? this.#preparation : undefined;
      this.#preparation = earlier
        ? earlier.then(() => this.#runHooks([hook]))
        : this.#runHooks([hook]);
    }
  }

  /** The first failure is the one reported. @param {string} failureType @param {unknown} cause */
  fail(failureType, cause) {
    this.error ??= failure(failureType, cause);
  }

  /** @param {string} failureType @param {unknown} cause */
  interrupt(failureType, cause) {
    if (this.isDone) return;
    this.fail(failureType, cause);
    this.#interruption.resolve(undefined);
    this.controller.abort();
  }

  /** @returns {boolean} */
  get #holdsOnly() {
    return Boolean(this.#options.only) || this.children.some((child) => child.#holdsOnly);
  }

  /** @param {RegExp[]} patterns */
  #matches(patterns) {
    const names = [this.name, this.lineage.map((each) => each.name).join(" ")];
    return patterns.some((pattern) => names.some((name) => name.search(pattern) >= 0));
  }

  /** @returns {boolean} */
  get #isNamed() {
    return (
      this.lineage.some((each) => each.#matches(settings.namePatterns)) ||
      this.children.some((child) => child.#isNamed)
    );
  }

  get #isChosen() {
    const { parent } = this;
    if (
      this.#matches(settings.skipPatterns) ||
      (settings.namePatterns.length > 0 && !this.#isNamed)
    )
      return false;
    if (settings.isChild && !settings.only) return true;
    parent.runsOnly ||= parent.type === "suite" && this.#startsSelection;
    return this.#holdsOnly || !parent.runsOnly;
  }

  /** Whether `only` is in force among this one's siblings. The first to run looks at them all. */
  get #startsSelection() {
    const { children, parent: outer } = this.parent;
    return (
      (settings.only && !outer) ||
      (children[0] === this ? children : [this]).some((child) => child.#holdsOnly)
    );
  }

  #startChildren() {
    while (
      this.#isStarted &&
      this.#runningChildren < this.concurrency &&
      this.#startedChildren < this.children.length
    ) {
      this.#runningChildren++;
      const child = this.children[this.#startedChildren++];
      running
        .run(child, () => child.#run())
        .then(() => {
          this.#runningChildren--;
          this.#startChildren();
        });
    }
  }

  async #run() {
    await this.parent.#preparation;
    if (this.type === "suite") await this.#preparation;
    this.#isOmitted = !this.#isChosen;
    const start = performance.now();
    if (!this.#isOmitted) this.#emit("test:dequeue", { type: this.type });
    if (this.parent.error?.failureType === "hookFailed" && !this.parent.parent)
      this.error ??= this.parent.error;
    else if (this.parent.error) this.#cancel();
    if (!this.#isOmitted && !this.skip)
      await (this.type === "suite" ? this.#runSuite() : this.#runTest());
    else this.children = [];
    this.#duration = elapsedSince(start);
    this.controller.abort();
    this.isDone = true;
    if (!this.#isOmitted) this.#emit("test:complete", this.#result());
    this.#root.report();
    this.#done.resolve(undefined);
  }

  #cancel() {
    this.interrupt("cancelledByParent", "test did not finish before its parent and was cancelled");
  }

  async #runSuite() {
    if (!this.error) await this.#runHooks(this.hooks.before);
    this.#isStarted = true;
    this.#startChildren();
    await this.#withinLimits(this.#options, "testCodeFailure", () => this.allChildren());
    await this.#endChildren();
    await this.runAfterHooks();
  }

  async #runTest() {
    if (this.error) return;
    const around = [this.#root, ...this.parent.lineage];
    await this.#runHooks(around.flatMap((each) => each.hooks.beforeEach));
    this.#isStarted = this.#runsHooksAtOnce = true;
    if (this.#options.plan !== undefined) this.context.plan(this.#options.plan);
    const limits = { signal: this.#options.signal, timeout: this.timeout };
    if (!this.error) {
      await this.#withinLimits(limits, "testCodeFailure", async () => {
        await perform(this.#body, this.context);
        await this.allChildren();
        await this.plan?.check();
      });
    }
    await this.#endChildren();
    this.#applyExpectation();
    await this.#runHooks(around.reverse().flatMap((each) => each.hooks.afterEach));
    await this.runAfterHooks();
    this.mock?.reset();
  }

  #applyExpectation() {
    if (!this.#options.expectFailure || this.skip) return;
    if (this.error) this.error = undefined;
    else this.fail("expectedFailure", "test was expected to fail but passed");
  }

  /** Waits for the children, including those that are added meanwhile. */
  async allChildren() {
    for (const child of this.children) await child.done;
  }

  async #endChildren() {
    for (const child of this.children) child.#cancel();
    await this.allChildren();
    const failed = this.children.filter(
      (child) => child.error && !child.todo && !child.#isOmitted,
    ).length;
    if (failed > 0) this.fail("subtestsFailed", `${failed} subtest${failed > 1 ? "s" : ""} failed`);
  }

  runAfterHooks() {
    return this.#runHooks(this.hooks.after.splice(0));
  }

  /** @param {{ body: Function, options: any }[]} hooks */
  async #runHooks(hooks) {
    for (const { body, options } of hooks) {
      // Hooks that tidy up must run even after the test was cut short.
      this.#interruption = Promise.withResolvers();
      if (!(await this.#withinLimits(options, "hookFailed", () => perform(body, this.context))))
        return;
    }
  }

  /**
   * Says whether the work succeeded.
   * @param {{ timeout?: number, signal?: AbortSignal }} limits @param {string} failureType @param {() => Promise<unknown>} work
   */
  async #withinLimits({ timeout = Infinity, signal }, failureType, work) {
    const expire = () => this.interrupt("testTimeoutFailure", `test timed out after ${timeout}ms`);
    const abort = () => this.interrupt("testAborted", signal.reason);
    const timer = timeout === Infinity ? undefined : setTimeout(expire, timeout);
    const stopHearingSignal = signal ? onAbort(signal, abort) : ignore;
    try {
      if (signal?.aborted) abort();
      return (
        !signal?.aborted &&
        (await Promise.race([work().then(() => true), this.#interruption.promise]))
      );
    } catch (error) {
      this.fail(failureType, error);
      return false;
    } finally {
      clearTimeout(timer);
      stopHearingSignal();
    }
  }

  /** @param {string} type @param {object} [data] */
  #emit(type, data) {
    this.emit({ type, data: { name: this.name, nesting: this.nesting, ...this.place, ...data } });
  }

  #result() {
    const details = {
      duration_ms: this.#duration,
      type: this.type,
      passed: !this.error,
      error: this.error,
    };
    const directive = this.skip ? { skip: this.skip } : this.todo ? { todo: this.todo } : {};
    return { details, ...directive, ...(this.#options.expectFailure && { expectFailure: true }) };
  }

  /** Emits what has finished, in the order of definition. Says whether this one is wholly reported. */
  report() {
    if (this.#isOmitted) return this.isDone;
    if (!this.isDone && !this.children.some((child) => child.#isStarted || child.isDone))
      return false;
    if (this.parent && !this.#isAnnounced) this.#emit("test:start");
    this.#isAnnounced = true;
    while (this.children[this.#reportedChildren]?.report()) this.#reportedChildren++;
    if (!this.isDone) return false;
    if (this.#numberedChildren > 0)
      this.#emit("test:plan", { nesting: this.nesting + 1, count: this.#numberedChildren });
    this.#emit(this.error ? "test:fail" : "test:pass", {
      testNumber: ++this.parent.#numberedChildren,
      ...this.#result(),
    });
    for (const message of this.diagnostics)
      this.#emit("test:diagnostic", { message, level: "info" });
    return true;
  }
}
