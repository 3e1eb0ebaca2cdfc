// node:os: https://nodejs.org/api/os.html

import { codedError } from "joke:errors";
import { isWindows } from "joke:host";
import * as system from "joke:system";
import { defineLazily } from "./support/classes.js";
import { notSupported } from "./support/errors.js";
import { MAX_INT32, requireInteger } from "./support/validate.js";
import { signals } from "./system/errors.js";

/** The kernel counts time in hundredths of a second. */
const MILLISECONDS_PER_TICK = 10;

/** @param {string} name @param {string} asker */
function report(name, asker) {
  const text = system.kernelReport(`/proc/${name}`);
  if (text === undefined) throw notSupported(`os.${asker} on this system`);
  return text;
}

/** @param {string} key @param {string} asker */
function memory(key, asker) {
  return (
    1024 * Number(new RegExp(`^${key}: *(\\d+)`, "m").exec(report("meminfo", asker))?.[1] ?? 0)
  );
}

/** @template Result @param {() => Result} call */
function asSystemCall(call) {
  try {
    return call();
  } catch (cause) {
    const { code, errno, syscall } = cause;
    if (syscall === undefined) throw cause;
    const message = cause.message.slice(code.length + 2, -syscall.length - 2);
    const error = codedError(
      "ERR_SYSTEM_ERROR",
      `A system error occurred: ${syscall} returned ${code} (${message})`,
    );
    Reflect.defineProperty(error, "name", {
      value: "SystemError",
      writable: true,
      configurable: true,
    });
    throw Object.assign(error, { info: { errno, code, message, syscall }, errno, syscall });
  }
}

/** @param {string} mask */
function prefixLength(mask) {
  const parts = mask.includes(":")
    ? mask.split(":").map((part) => Number(`0x0${part}`))
    : mask.split(".").map(Number);
  return parts.reduce((count, part) => count + part.toString(2).replaceAll("0", "").length, 0);
}

/** The system gives only the sum of their times, so each has an equal share. */
function processorsOfWindows() {
  const [processors, totals] = system.processors();
  const [user, sys, idle] = totals.map((total) => Math.round(total / processors.length));
  return processors.map(([model, speed = 0]) => ({
    model,
    speed: Number(speed),
    times: { user, nice: 0, sys, idle, irq: 0 },
  }));
}

/** @type {Record<string, any>} */
const os = {
  arch: () => process.arch,
  platform: () => process.platform,
  type: () => system.uname()[0],
  release: () => system.uname()[1],
  version: () => system.uname()[2],
  machine: () => system.uname()[3],
  hostname: () => system.uname()[4],
  endianness: () => (new Uint8Array(new Uint16Array([1]).buffer)[0] === 1 ? "LE" : "BE"),
  availableParallelism: () => system.availableParallelism(),
  freemem: () => memory("MemAvailable", "freemem"),
  totalmem: () => memory("MemTotal", "totalmem"),
  uptime: () => Number.parseFloat(report("uptime", "uptime")),
  homedir: () => process.env.HOME ?? os.userInfo().homedir,

  tmpdir() {
    const path = process.env.TMPDIR || process.env.TMP || process.env.TEMP || "/tmp";
    return path.length > 1 && path.endsWith("/") ? path.slice(0, -1) : path;
  },
};

if (isWindows()) {
  Object.assign(os, {
    freemem: () => system.memory()[0],
    totalmem: () => system.memory()[1],
    uptime: () => system.uptime(),
    homedir: () => process.env.USERPROFILE ?? os.userInfo().homedir,

    tmpdir() {
      const { TEMP, TMP, SystemRoot, windir } = process.env;
      return (TEMP || TMP || `${SystemRoot || windir}\\temp`).replace(/(?<=[^:])\\$/, "");
    },
  });
}

for (const getter of Object.values(os)) getter[Symbol.toPrimitive] = () => getter();

Object.assign(os, {
  devNull: isWindows() ? "\\\\.\\nul" : "/dev/null",
  loadavg: () => (isWindows() ? [0, 0, 0] : report("loadavg", "loadavg").split(" ", 3).map(Number)),

  cpus() {
    if (isWindows()) return processorsOfWindows();
    const details = (system.kernelReport("/proc/cpuinfo") ?? "").split("\n\n");
    return ((system.kernelReport("/proc/stat") ?? "").match(/^cpu\d.*/gm) ?? []).map(
      (line, index) => {
        const [, user, nice, sys, idle, , irq] = line
          .split(" ")
          .map((ticks) => Number(ticks) * MILLISECONDS_PER_TICK);
        const model = /^model name\s*: (.*)/m.exec(details[index])?.[1] ?? "unknown";
        const speed = Math.round(Number(/^cpu MHz\s*: (.*)/m.exec(details[index])?.[1] ?? 0));
        return { model, speed, times: { user, nice, sys, idle, irq } };
      },
    );
  },

  networkInterfaces() {
    /** @type {Record<string, object[]>} */
    const interfaces = {};
    for (const [[name, address, netmask, mac], internal, scopeid] of asSystemCall(
      system.networkInterfaces,
    )) {
      const family = scopeid === undefined ? "IPv4" : "IPv6";
      const entry = {
        address,
        netmask,
        family,
        mac,
        internal,
        cidr: `${address}/${prefixLength(netmask)}`,
      };
      (interfaces[name] ??= []).push(scopeid === undefined ? entry : { ...entry, scopeid });
    }
    return interfaces;
  },

  userInfo(/** @type {any} */ options) {
    const encoding = options?.encoding ?? "utf8";
    const [uid, gid, texts] = asSystemCall(system.userInfo);
    const [username, homedir, shell] = texts.map((/** @type {Buffer} */ text) =>
      encoding === "buffer" ? text : text.toString(encoding),
    );
    return { __proto__: null, uid, gid, username, homedir, shell: shell ?? null };
  },

  getPriority(pid = 0) {
    requireInteger(pid, "pid", -MAX_INT32 - 1, MAX_INT32);
    return asSystemCall(() => system.getPriority(pid));
  },

  setPriority(/** @type {any} */ pid, /** @type {any} */ priority) {
    if (priority === undefined) [pid, priority] = [0, pid];
    requireInteger(pid, "pid", -MAX_INT32 - 1, MAX_INT32);
    requireInteger(priority, "priority", -20, 19);
    asSystemCall(() => system.setPriority(pid, priority));
  },
});

Reflect.defineProperty(os, "EOL", {
  value: isWindows() ? "\r\n" : "\n",
  enumerable: true,
  configurable: true,
});
defineLazily(os, "constants", () => ({
  __proto__: null,
  UV_UDP_REUSEADDR: 4,
  dlopen: system.dlopen,
  errno: system.errorNumbers(),
  signals,
  priority: {
    __proto__: null,
    PRIORITY_LOW: 19,
    PRIORITY_BELOW_NORMAL: 10,
    PRIORITY_NORMAL: 0,
    PRIORITY_ABOVE_NORMAL: -7,
    PRIORITY_HIGH: -14,
    PRIORITY_HIGHEST: -20,
  },
}));

export default os;
