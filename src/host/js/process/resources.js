// What the process has used, and what it may still use.

import { codedRangeError } from "joke:errors";
import { builtin, inspect } from "joke:host";
import * as system from "joke:system";
import { requireNumber, requireObject } from "../support/validate.js";

const USAGE_KEYS =
  `userCPUTime systemCPUTime maxRSS sharedMemorySize unsharedDataSize unsharedStackSize
  minorPageFault majorPageFault swappedOut fsRead fsWrite ipcSent ipcReceived signalsCount
  voluntaryContextSwitches involuntaryContextSwitches`.split(/\s+/);

export function resourceUsage() {
  const values = system.resourceUsage(false);
  return Object.fromEntries(USAGE_KEYS.map((key, index) => [key, values[index]]));
}

/** @param {boolean} ofThread @param {any} [previous] */
function timesSince(ofThread, previous) {
  const [user, kernel] = system.resourceUsage(ofThread);
  if (!previous) return { user, system: kernel };
  requireObject(previous, "prevValue");
  for (const key of ["user", "system"]) {
    const value = previous[key];
    requireNumber(value, `prevValue.${key}`);
    if (!(value >= 0 && value <= Number.MAX_SAFE_INTEGER)) {
      throw codedRangeError(
        "ERR_INVALID_ARG_VALUE",
        `The property 'prevValue.${key}' is invalid. Received ${inspect(value)}`,
      );
    }
  }
  return { user: user - previous.user, system: kernel - previous.system };
}

/** @param {unknown} [previous] */
export const cpuUsage = (previous) => timesSince(false, previous);
/** @param {unknown} [previous] */
export const threadCpuUsage = (previous) => timesSince(true, previous);

/** @param {string} name */
function controlGroupBytes(name) {
  const [, group = ""] = /^0::(.*)$/m.exec(system.kernelReport("/proc/self/cgroup") ?? "") ?? [];
  return Number(system.kernelReport(`/sys/fs/cgroup${group}/memory.${name}`)) || 0;
}

export function constrainedMemory() {
  return controlGroupBytes("max");
}

export function availableMemory() {
  const [free, limit] = [builtin("os").freemem(), constrainedMemory()];
  return limit === 0 ? free : Math.min(free, Math.max(limit - controlGroupBytes("current"), 0));
}
