// What packages ask of node:v8 that has an answer in another engine: https://nodejs.org/api/v8.html

import { collect, heapSizes } from "joke:engine";
import { load } from "joke:host";
import { notSupported } from "./support/errors.js";
import { requireString, requireView } from "./support/validate.js";

/** What `--expose-gc` gives. @param {{ execution?: string }} [options] */
export function gc(options) {
  if (options?.execution !== "async") return collect();
  return new Promise((resolve) => setImmediate(() => resolve(collect())));
}

/** @param {string} flags */
function setFlagsFromString(flags) {
  requireString(flags, "flags");
  for (const flag of flags.match(/\S+/g) ?? []) {
    const [name, value] = flag.replaceAll("_", "-").split("=");
    if (name === "--expose-gc") load("vm/context.js").exposeCollector(gc);
    else if (/^--no-?expose-gc$/.test(name)) load("vm/context.js").exposeCollector(undefined);
    else if (name === "--stack-trace-limit") Error.stackTraceLimit = Number(value);
    else throw notSupported(`The flag ${name} of V8`);
  }
}

/** As in Node, there is nothing to do unless the variable asks for coverage. */
function refuseCoverage() {
  if (process?.env.NODE_V8_COVERAGE) throw notSupported("NODE_V8_COVERAGE");
}

export default {
  setFlagsFromString,
  takeCoverage: refuseCoverage,
  stopCoverage: refuseCoverage,
  startupSnapshot: { isBuildingSnapshot: () => false },
  serialize: (/** @type {unknown} */ value) => load("worker_threads/cloning.js").toBytes(value),

  deserialize(/** @type {unknown} */ bytes) {
    requireView(bytes);
    return load("worker_threads/cloning.js").fromBytes(bytes);
  },

  getHeapStatistics() {
    const [used, given] = heapSizes();
    const limit = Math.min(given, Number.MAX_SAFE_INTEGER);
    return {
      total_heap_size: used,
      total_physical_size: used,
      total_available_size: limit - used,
      used_heap_size: used,
      heap_size_limit: limit,
      malloced_memory: 0,
      external_memory: 0,
    };
  },
};
