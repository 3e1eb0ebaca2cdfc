// Marks, measures and their observers: https://w3c.github.io/user-timing/

import { codedTypeError, invalidValue } from "joke:errors";
import { inspect } from "joke:host";
import { INSPECT, webInterface } from "../support/classes.js";
import { illegalConstructor, missingArguments } from "../support/errors.js";
import {
  requireArray,
  requireFunction,
  requireNumber,
  requireObject,
} from "../support/validate.js";

const INTERNAL = Symbol("internal");
const ENTRY_TYPES = Object.freeze(["function", "mark", "measure"]);
const now = performance.now.bind(performance);

/** @type {Record<string, PerformanceEntry[]>} */
const timeline = { __proto__: null, mark: [], measure: [] };
/** The time of the latest mark of each name. @type {Map<string, number>} */
const markTimes = new Map();
/** @type {Set<(entry: PerformanceEntry) => void>} */
const subscribers = new Set();

export class PerformanceEntry {
  #fields;

  /** @param {unknown} token @param {{ name: string, entryType: string, startTime: number, duration: number, detail: unknown }} fields */
  constructor(token = undefined, fields = undefined) {
    if (token !== INTERNAL) throw illegalConstructor();
    this.#fields = fields;
  }

  get name() {
    return this.#fields.name;
  }

  get entryType() {
    return this.#fields.entryType;
  }

  get startTime() {
    return this.#fields.startTime;
  }

  get duration() {
    return this.#fields.duration;
  }

  get detail() {
    return this.#fields.detail;
  }

  toJSON() {
    return { ...this.#fields };
  }

  /** @param {number} depth @param {object} options */
  [INSPECT](depth, options) {
    return depth < 0 ? this : `${this.constructor.name} ${inspect(this.toJSON(), options)}`;
  }
}

/** @param {number} time @param {string} name */
function timestamp(time, name) {
  requireNumber(time, name);
  if (time < 0)
    throw codedTypeError("ERR_PERFORMANCE_INVALID_TIMESTAMP", `${time} is not a valid timestamp`);
  return time;
}

export class PerformanceMark extends PerformanceEntry {
  /** @param {string} name @param {{ startTime?: number, detail?: unknown }} [options] */
  constructor(name, options = undefined) {
    if (arguments.length === 0) throw missingArguments("name");
    requireObject(options ?? {}, "options");
    const startTime = timestamp(options?.startTime ?? now(), "startTime");
    super(INTERNAL, {
      name: `${name}`,
      entryType: "mark",
      startTime,
      duration: 0,
      detail: structuredClone(options?.detail ?? null),
    });
  }
}

export class PerformanceMeasure extends PerformanceEntry {}

/** @param {PerformanceEntry} entry */
function record(entry) {
  timeline[entry.entryType]?.push(entry);
  for (const subscriber of subscribers) subscriber(entry);
  return entry;
}

/** @param {PerformanceEntry[]} entries @param {unknown} name @param {unknown} type */
function select(entries, name, type) {
  const isWanted = (/** @type {PerformanceEntry} */ entry) =>
    (name === undefined || entry.name === `${name}`) &&
    (type === undefined || entry.entryType === `${type}`);
  return entries.filter(isWanted).sort((left, right) => left.startTime - right.startTime);
}

/** @param {string | number} mark */
function timeOf(mark) {
  if (typeof mark === "number") return timestamp(mark, "mark");
  if (!markTimes.has(`${mark}`))
    throw new DOMException(`The "${mark}" performance mark has not been set`, "SyntaxError");
  return markTimes.get(`${mark}`);
}

/** @param {string} type @param {string} [name] */
function clear(type, name) {
  timeline[type] =
    name === undefined ? [] : timeline[type].filter((entry) => entry.name !== `${name}`);
}

/** @param {unknown[]} given The name and the options. */
export function mark(...given) {
  const entry = Reflect.construct(PerformanceMark, given);
  markTimes.set(entry.name, entry.startTime);
  return record(entry);
}

/** @param {string} name @param {any} [startOrOptions] @param {string} [endMark] */
export function measure(name, startOrOptions, endMark) {
  const options =
    typeof startOrOptions === "object" ? (startOrOptions ?? {}) : { start: startOrOptions };
  const { start, end = endMark, duration, detail = null } = options;
  if (
    (options.end !== undefined && endMark !== undefined) ||
    ![start, end, duration].includes(undefined)
  ) {
    throw codedTypeError(
      "ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS",
      "A measure takes at most two of a start, an end and a duration",
    );
  }
  let endTime = end === undefined ? now() : timeOf(end);
  let startTime = start === undefined ? 0 : timeOf(start);
  if (duration !== undefined && start !== undefined) endTime = startTime + timeOf(duration);
  else if (duration !== undefined && end !== undefined) startTime = endTime - timeOf(duration);
  const fields = {
    name: `${name}`,
    entryType: "measure",
    startTime,
    duration: endTime - startTime,
    detail: structuredClone(detail),
  };
  return record(new PerformanceMeasure(INTERNAL, fields));
}

/** @param {string} [name] */
export function clearMarks(name) {
  clear("mark", name);
  if (name === undefined) markTimes.clear();
  else markTimes.delete(`${name}`);
}

export const clearMeasures = (/** @type {string} */ name) => clear("measure", name);
export const getEntries = () => getEntriesByName(undefined);
export const getEntriesByType = (/** @type {string} */ type) =>
  getEntriesByName(undefined, `${type}`);

/** @param {string} name @param {string} [type] */
export function getEntriesByName(name, type) {
  return select(timeline.mark.concat(timeline.measure), name, type);
}

/** @param {Function} original @param {{ histogram?: { record(nanoseconds: number): void } }} options */
export function timerify(original, options = {}) {
  requireFunction(original, "fn");
  requireObject(options, "options");
  /** @this {unknown} @param {unknown[]} values */
  function timerified(...values) {
    const startTime = now();
    const result = new.target
      ? Reflect.construct(original, values)
      : Reflect.apply(original, this, values);
    const finish = () => {
      const duration = now() - startTime;
      options.histogram?.record(Math.max(Math.ceil(duration * 1e6), 1));
      record(
        new PerformanceEntry(INTERNAL, {
          name: original.name,
          entryType: "function",
          startTime,
          duration,
          detail: values,
        }),
      );
    };
    if (!new.target && typeof result?.finally === "function") return result.finally(finish);
    finish();
    return result;
  }
  return Object.defineProperties(timerified, {
    name: { value: `timerified ${original.name}` },
    length: { value: original.length },
  });
}

export class PerformanceObserverEntryList {
  #entries;

  /** @param {unknown} token @param {PerformanceEntry[]} entries */
  constructor(token = undefined, entries = undefined) {
    if (token !== INTERNAL) throw illegalConstructor();
    this.#entries = entries;
  }

  getEntries() {
    return select(this.#entries, undefined, undefined);
  }

  /** @param {string} type */
  getEntriesByType(type) {
    return select(this.#entries, undefined, `${type}`);
  }

  /** @param {string} name @param {string} [type] */
  getEntriesByName(name, type = undefined) {
    return select(this.#entries, `${name}`, type);
  }
}

export class PerformanceObserver {
  #callback;
  #types = new Set();
  /** @type {PerformanceEntry[]} */
  #waiting = [];

  /** @param {Function} callback */
  constructor(callback) {
    requireFunction(callback, "callback");
    this.#callback = callback;
  }

  /** As the standard asks, other types are accepted and never seen. */
  static get supportedEntryTypes() {
    return ENTRY_TYPES;
  }

  /** @param {PerformanceEntry} entry */
  #receive = (entry) => {
    if (!this.#types.has(entry.entryType) || this.#waiting.push(entry) > 1) return;
    setImmediate(() => {
      const entries = this.takeRecords();
      if (entries.length > 0)
        this.#callback(new PerformanceObserverEntryList(INTERNAL, entries), this);
    });
  };

  /** @param {{ type?: string, entryTypes?: string[], buffered?: boolean }} options */
  observe(options = {}) {
    requireObject(options, "options");
    const { type, entryTypes, buffered } = options;
    if (type === undefined && entryTypes === undefined)
      throw missingArguments("options.entryTypes", "options.type");
    if (entryTypes !== undefined) {
      if (type !== undefined)
        throw invalidValue(
          "options.entryTypes",
          "can not be set together with options.type",
          entryTypes,
        );
      requireArray(entryTypes, "options.entryTypes");
    }
    this.#types = new Set(entryTypes ?? [...this.#types, type]);
    subscribers.add(this.#receive);
    if (buffered) timeline[type]?.forEach(this.#receive);
  }

  disconnect() {
    subscribers.delete(this.#receive);
    this.#types.clear();
    this.#waiting = [];
  }

  takeRecords() {
    return this.#waiting.splice(0);
  }
}

[
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceObserver,
  PerformanceObserverEntryList,
].forEach(webInterface);
