// How busy the event loop has been: https://nodejs.org/api/perf_hooks.html

import { idleTime } from "joke:engine";

/** @typedef {{ idle: number, active: number }} Reading */

/** Since the start, or since one reading, or between two. @param {Reading} [first] @param {Reading} [second] */
export function eventLoopUtilization(first, second) {
  const now = { idle: idleTime(), active: performance.now() - idleTime() };
  const [end, start] = second ? [first, second] : [now, first ?? { idle: 0, active: 0 }];
  const [idle, active] = [end.idle - start.idle, end.active - start.active];
  return { idle, active, utilization: active / (idle + active) };
}
