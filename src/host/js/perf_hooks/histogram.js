// Histograms of durations: https://nodejs.org/api/perf_hooks.html#class-histogram

import { outOfRange } from "joke:errors";
import { requireInteger, requireNumber, requireObject } from "../support/validate.js";

const nanoseconds = () => Math.round(performance.now() * 1e6);

class Histogram {
  /** How often each value has come, once rounded, which bounds the memory. @type {Map<number, number>} */
  #counts = new Map();
  #limits;
  #previousTime;
  exceeds = 0;

  /** @param {{ lowest: number, highest: number, figures: number }} limits */
  constructor(limits) {
    this.#limits = limits;
  }

  /** @param {number | bigint} given */
  record(given) {
    if (typeof given !== "bigint") requireInteger(given, "val", 1);
    const { lowest, highest, figures } = this.#limits;
    const value = Number(given);
    if (value > highest) this.exceeds++;
    else this.#add(Number((value - (value % lowest)).toPrecision(figures + 1)), 1);
  }

  recordDelta() {
    const time = nanoseconds();
    if (this.#previousTime !== undefined) this.record(Math.max(time - this.#previousTime, 1));
    this.#previousTime = time;
  }

  /** @param {number} value @param {number} count */
  #add(value, count) {
    this.#counts.set(value, (this.#counts.get(value) ?? 0) + count);
  }

  /** @param {Histogram} other */
  add(other) {
    for (const [value, count] of Array.from(other.#counts)) this.#add(value, count);
  }

  reset() {
    this.#counts.clear();
    this.#previousTime = undefined;
    this.exceeds = 0;
  }

  /** @param {(value: number) => number} term */
  #sum(term) {
    return Array.from(this.#counts).reduce(
      (total, [value, count]) => total + term(value) * count,
      0,
    );
  }

  get count() {
    return this.#sum(() => 1);
  }

  get min() {
    return Array.from(this.#counts.keys()).reduce((left, right) => Math.min(left, right), 2 ** 63);
  }

  get max() {
    return this.percentile(100);
  }

  get mean() {
    return this.#sum((value) => value) / this.count;
  }

  get stddev() {
    const { mean } = this;
    return Math.sqrt(this.#sum((value) => (value - mean) ** 2) / this.count);
  }

  /** @param {number} percentile */
  percentile(percentile) {
    requireNumber(percentile, "percentile");
    if (!(percentile > 0 && percentile <= 100))
      throw outOfRange("percentile", "> 0 && <= 100", percentile);
    let rank = Math.max(Math.round((this.count * percentile) / 100), 1);
    const values = Array.from(this.#counts.keys()).sort((left, right) => left - right);
    return values.find((value) => (rank -= this.#counts.get(value)) <= 0) ?? 0;
  }

  /** @param {number} percentile */
  percentileBigInt(percentile) {
    return BigInt(this.percentile(percentile));
  }

  /** Each step halves what is left. */
  get percentiles() {
    const steps = new Map(this.count > 0 ? [[0, this.min]] : []);
    for (let left = 50; (left * this.count) / 100 >= 0.5; left /= 2)
      steps.set(100 - left, this.percentile(100 - left));
    return steps.set(100, this.max);
  }

  toJSON() {
    const { count, min, max, mean, exceeds, stddev } = this;
    return {
      count,
      min,
      max,
      mean,
      exceeds,
      stddev,
      percentiles: Object.fromEntries(this.percentiles),
    };
  }
}

for (const name of ["count", "min", "max", "exceeds"]) {
  Object.defineProperty(Histogram.prototype, `${name}BigInt`, {
    get() {
      return BigInt(this[name]);
    },
  });
}

/** @param {{ lowest?: number | bigint, highest?: number | bigint, figures?: number }} options */
export function createHistogram(options = {}) {
  requireObject(options, "options");
  const { lowest = 1, highest = Number.MAX_SAFE_INTEGER, figures = 3 } = options;
  if (typeof lowest !== "bigint") requireInteger(lowest, "options.lowest", 1);
  if (typeof highest !== "bigint") requireInteger(highest, "options.highest", 2 * Number(lowest));
  requireInteger(figures, "options.figures", 1, 5);
  return new Histogram({ lowest: Number(lowest), highest: Number(highest), figures });
}

/** @param {{ resolution?: number }} options */
export function monitorEventLoopDelay(options = {}) {
  requireObject(options, "options");
  const { resolution = 10 } = options;
  requireInteger(resolution, "options.resolution", 1);
  const histogram = createHistogram();
  let timer;
  const enable = () => {
    if (timer) return false;
    let previous = nanoseconds();
    timer = setInterval(() => {
      const time = nanoseconds();
      histogram.record(Math.max(time - previous, 1));
      previous = time;
    }, resolution).unref();
    return true;
  };
  const disable = () => {
    const wasEnabled = timer !== undefined;
    clearInterval(timer);
    timer = undefined;
    return wasEnabled;
  };
  return Object.assign(histogram, { enable, disable, [Symbol.dispose]: disable });
}
