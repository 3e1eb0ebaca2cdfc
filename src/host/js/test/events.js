// The events of a test run: their totals, and how they cross from a test file to its runner.

import { codedError } from "joke:errors";
import { inspect } from "joke:host";
import { defineHidden, INSPECT } from "../support/classes.js";

/** @typedef {{ type: string, data: any }} TestEvent */

/** Starts an event amid whatever else a test file prints. */
export const EVENT_MARK = "\x1e\x1ftest-event:";
const CANCELLATIONS = ["cancelledByParent", "testAborted", "testTimeoutFailure"];

/** @param {string} failureType @param {any} cause What was thrown, or a sentence. */
export function failure(failureType, cause) {
  const message = typeof cause === "string" ? cause : (cause?.message ?? inspect(cause));
  return Object.assign(codedError("ERR_TEST_FAILURE", String(message)), { failureType, cause });
}

export class Totals {
  counts = {
    tests: 0,
    suites: 0,
    passed: 0,
    failed: 0,
    cancelled: 0,
    skipped: 0,
    todo: 0,
    topLevel: 0,
  };
  success = true;
  #start = performance.now();

  /** @param {TestEvent} event */
  count({ type, data }) {
    if (type !== "test:pass" && type !== "test:fail") return;
    const { counts } = this;
    const { error, type: kind } = data.details;
    if (data.nesting === 0) counts.topLevel++;
    if (error && !data.todo && !data.skip) this.success = false;
    counts[kind === "suite" ? "suites" : "tests"]++;
    if (kind === "suite") return;
    if (data.skip) counts.skipped++;
    else if (data.todo) counts.todo++;
    else if (!error) counts.passed++;
    else counts[CANCELLATIONS.includes(error.failureType) ? "cancelled" : "failed"]++;
  }

  /** The events that end a run. @returns {TestEvent[]} */
  summarise() {
    const { counts, success } = this;
    const { tests, suites, passed: pass, failed: fail, cancelled, skipped, todo } = counts;
    const duration_ms = elapsedSince(this.#start);
    const lines = Object.entries({
      tests,
      suites,
      pass,
      fail,
      cancelled,
      skipped,
      todo,
      duration_ms,
    });
    return [
      { type: "test:plan", data: { nesting: 0, count: counts.topLevel } },
      ...lines.map((line) => ({
        type: "test:diagnostic",
        data: { nesting: 0, message: line.join(" "), level: "info" },
      })),
      { type: "test:summary", data: { success, counts, duration_ms } },
    ];
  }
}

/** @param {number} start */
export function elapsedSince(start) {
  return Number((performance.now() - start).toFixed(6));
}

/** What can be told of any thrown value, as JSON. @param {any} value */
function describeThrown(value) {
  if (typeof value === "string") return value;
  const fields = {};
  for (const key of ["name", "message", "stack", "code", "operator", "actual", "expected"]) {
    const field = value?.[key];
    const isPlain =
      typeof field === "string" ||
      typeof field === "boolean" ||
      field === null ||
      Number.isFinite(field);
    if (field !== undefined) fields[key] = isPlain ? field : inspect(field);
  }
  return { fields, shown: inspect(value) };
}

/** @param {TestEvent} event */
export function encodeEvent({ type, data }) {
  const error = data.details?.error;
  const details = error
    ? {
        ...data.details,
        error: { failureType: error.failureType, cause: describeThrown(error.cause) },
      }
    : data.details;
  return `${EVENT_MARK}${JSON.stringify({ type, data: { ...data, details } })}\n`;
}

/** @param {string} text What follows the mark. @returns {TestEvent} */
export function decodeEvent(text) {
  const event = JSON.parse(text);
  const { details } = event.data;
  if (!details?.error) return event;
  let { cause } = details.error;
  if (typeof cause !== "string") {
    const { fields, shown } = cause;
    cause = Object.assign(new Error(shown), { stack: undefined }, fields);
    defineHidden(cause, INSPECT, () => shown);
  }
  details.error = failure(details.error.failureType, cause);
  return event;
}
