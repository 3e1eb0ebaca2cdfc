// The root of one file's tests: where its events go, stray errors, and the end of the run.

import { inspect, load } from "joke:host";
import { ignore } from "../support/classes.js";
import { encodeEvent, Totals } from "./events.js";
import { settings } from "./settings.js";
import { running, Test } from "./tree.js";

export class Harness {
  #totals = new Totals();
  #send = Harness.#openOutput();
  #isEnding = false;
  #hasEnded = false;
  /** @type {string[]} */
  #strays = [];
  root = new Test(undefined, "suite", "<root>", { emit: (event) => this.#emit(event) }, ignore);

  constructor() {
    process.on("uncaughtException", (/** @type {unknown} */ error) =>
      this.#blame("uncaughtException", error),
    );
    process.on("unhandledRejection", (/** @type {unknown} */ error) =>
      this.#blame("unhandledRejection", error),
    );
    process.on("beforeExit", () => this.#whenIdle());
    process.on("exit", () => this.#end());
  }

  static #openOutput() {
    if (!settings.isChild) return load("test/output.js").openOutput();
    // What this file starts is not a test file of the runner's.
    delete process.env.NODE_TEST_CONTEXT;
    const write = process.stdout.write.bind(process.stdout);
    return (/** @type {import("./events.js").TestEvent} */ event) => write(encodeEvent(event));
  }

  /** @param {import("./events.js").TestEvent} event */
  #emit(event) {
    this.#totals.count(event);
    this.#send(event);
    // The `after` hooks may be what lets the event loop end.
    if (event.type === "test:complete" && event.data.nesting === 0)
      setImmediate(() => this.#afterTest());
  }

  async #afterTest() {
    if (!this.root.children.at(-1).isDone) return;
    await this.root.runAfterHooks();
    if (settings.forceExit) process.exit();
  }

  /** @param {string} kind @param {unknown} error */
  #blame(kind, error) {
    const test = running.getStore();
    if (test && !test.isDone) test.interrupt(kind, error);
    else
      this.#strays.push(
        `Error: ${test ? `Test "${test.name}"` : "A resource"} caused an ${kind} after it ended or outside any test: ${inspect(error)}`,
      );
  }

  /** Nothing is left that could finish the innermost test that is still running. */
  #whenIdle() {
    let stuck = this.root;
    for (let inner = stuck; inner; inner = stuck.children.find((child) => !child.isDone))
      stuck = inner;
    if (stuck !== this.root) {
      stuck.interrupt(
        "cancelledByParent",
        "Promise resolution is still pending but the event loop has already resolved",
      );
      setImmediate(ignore);
    } else if (!this.#isEnding) {
      this.#isEnding = true;
      this.root.runAfterHooks().then(() => this.#end());
    }
  }

  #end() {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    const unfinished = this.root.children.filter((child) => !child.isDone);
    if (unfinished.length > 0)
      this.#strays.push(`Error: The process exited before "${unfinished[0].name}" had finished`);
    if (this.root.error)
      this.#strays.push(`Error: A hook failed: ${inspect(this.root.error.cause)}`);
    for (const message of this.#strays)
      this.#send({ type: "test:diagnostic", data: { nesting: 0, message, level: "error" } });
    this.#totals.success &&= this.#strays.length === 0;
    if (!settings.isChild) this.#totals.summarise().forEach((event) => this.#send(event));
    if (!this.#totals.success) process.exitCode ||= 1;
  }
}
