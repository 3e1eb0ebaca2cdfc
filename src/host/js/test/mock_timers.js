// Timers and a clock that a test moves by hand: https://nodejs.org/api/test.html#class-mocktimers

import { codedError, invalidType, invalidValue } from "joke:errors";
import { builtin } from "joke:host";
import { ignore } from "../support/classes.js";
import { requireArray, requireNumber, requireOneOf } from "../support/validate.js";
import { promisesOn } from "../timers_promises.js";
import { replace } from "./mock.js";

const APIS = ["setTimeout", "setInterval", "setImmediate", "Date", "scheduler.wait"];
const CLEARERS = {
  setTimeout: "clearTimeout",
  setInterval: "clearInterval",
  setImmediate: "clearImmediate",
};

class Timeout {
  #isReferenced = true;
  #schedule;
  due = 0;

  /** @param {{ start(timer: Timeout): void, clear(timer: unknown): void }} schedule @param {number} id @param {() => void} fire @param {number} delay @param {boolean} repeats */
  constructor(schedule, id, fire, delay, repeats) {
    this.#schedule = schedule;
    this.id = id;
    this.fire = fire;
    this.delay = delay;
    this.repeats = repeats;
  }

  hasRef() {
    return this.#isReferenced;
  }

  ref() {
    this.#isReferenced = true;
    return this;
  }

  unref() {
    this.#isReferenced = false;
    return this;
  }

  refresh() {
    this.#schedule.start(this);
    return this;
  }

  close() {
    this.#schedule.clear(this);
    return this;
  }

  [Symbol.dispose]() {
    this.close();
  }

  [Symbol.toPrimitive]() {
    return this.id;
  }
}

export class MockTimers {
  /** @type {Map<number, Timeout>} */
  #pending = new Map();
  /** What puts each real function back, while the mocks are in place. @type {(() => void)[] | undefined} */
  #undo;
  #now = 0;
  #lastId = 0;
  #schedule = {
    start: (/** @type {Timeout} */ timer) => {
      timer.due = this.#now + timer.delay;
      this.#pending.set(timer.id, timer);
    },
    clear: (/** @type {any} */ timer) => void this.#pending.delete(timer?.id ?? Number(timer)),
  };

  /** @param {{ apis?: string[], now?: number | Date }} options */
  enable({ apis = APIS, now = 0 } = {}) {
    if (this.#undo)
      throw codedError("ERR_INVALID_STATE", "Invalid state: MockTimers is already enabled!");
    requireArray(apis, "options.apis");
    apis.forEach((api) => requireOneOf(api, "options.apis", APIS));
    if (typeof now !== "number" && !(now instanceof Date))
      throw invalidType("initialTime", "of type number or an instance of Date", now);
    if (!(Number(now) >= 0)) throw invalidValue("now", "must be a time from 1970 on", now);
    this.#now = Number(now);
    this.#undo = [];

    const timers = {
      setTimeout: (callback, delay, ...values) =>
        this.#set(
          callback,
          values,
          Number(delay) >= 1 ? Number(delay) : delay === 0 ? 0 : 1,
          false,
        ),
      setInterval: (callback, delay, ...values) =>
        this.#set(callback, values, Number(delay) >= 1 ? Number(delay) : 1, true),
      // Before any timeout.
      setImmediate: (callback, ...values) => this.#set(callback, values, -1, false),
    };
    const promises = promisesOn(timers);
    for (const api of apis) {
      if (api === "Date") {
        this.#install(globalThis, "Date", this.#dateClass());
      } else if (api === "scheduler.wait") {
        this.#install(builtin("timers/promises").scheduler, "wait", (delay, options) =>
          promises.setTimeout(delay, undefined, options),
        );
      } else {
        for (const holder of [globalThis, builtin("timers")]) {
          this.#install(holder, api, timers[api]);
          this.#install(holder, CLEARERS[api], this.#schedule.clear);
        }
        this.#install(builtin("timers/promises"), api, promises[api]);
      }
    }
  }

  /** @param {object} holder @param {string} name @param {unknown} value */
  #install(holder, name, value) {
    this.#undo.push(replace(holder, name, { value, writable: true, configurable: true }));
  }

  /** @param {Function} callback @param {unknown[]} values @param {number} delay @param {boolean} repeats */
  #set(callback, values, delay, repeats) {
    return new Timeout(
      this.#schedule,
      ++this.#lastId,
      () => (callback ?? ignore)(...values),
      delay,
      repeats,
    ).refresh();
  }

  #dateClass() {
    const now = () => this.#now;
    return new Proxy(Date, {
      apply: () => new Date(now()).toString(),
      construct: (target, values, newTarget) =>
        Reflect.construct(target, values.length > 0 ? values : [now()], newTarget),
      get: (target, key) => (key === "now" ? now : key === "isMock" || Reflect.get(target, key)),
    });
  }

  /** @param {number} time */
  #requireTime(time) {
    if (!this.#undo)
      throw codedError(
        "ERR_INVALID_STATE",
        "Invalid state: You should enable MockTimers first by calling the .enable function",
      );
    requireNumber(time, "time");
    if (!(time >= 0)) throw invalidValue("time", "must be a positive integer", time);
  }

  /** @param {number} latest */
  #earliest(latest) {
    let earliest;
    for (const timer of this.#pending.values()) {
      if (timer.due <= latest && (!earliest || timer.due < earliest.due)) earliest = timer;
    }
    return earliest;
  }

  /** The clock moves first, so each callback sees the whole of the time as passed. */
  tick(time = 1) {
    this.#requireTime(time);
    this.#now += time;
    for (let timer; (timer = this.#earliest(this.#now));) {
      if (timer.repeats) timer.due += timer.delay;
      else this.#pending.delete(timer.id);
      timer.fire();
    }
  }

  runAll() {
    this.tick(
      Array.from(this.#pending.values()).reduce(
        (latest, timer) => Math.max(latest, timer.due),
        this.#now,
      ) - this.#now,
    );
  }

  setTime(time = 0) {
    this.#requireTime(time);
    this.#now = time;
  }

  reset() {
    this.#undo?.reverse().forEach((undo) => undo());
    this.#undo = undefined;
    this.#pending.clear();
  }

  [Symbol.dispose]() {
    this.reset();
  }
}
