// The parts of `process` that are JavaScript: https://nodejs.org/api/process.html
//
// Every script that names `process` runs this file, so it only says where the rest is.

import { builtin, isWindows, load } from "joke:host";
import { EventEmitter } from "../events/emitter.js";
import { defineHidden, defineLazily } from "../support/classes.js";

const CREDENTIALS = `getuid geteuid getgid getegid getgroups setuid seteuid setgid setegid setgroups
  initgroups`;

/** The exports that become properties when they are first read, for each file. */
const LAZY = {
  "process/warnings.js": "emitWarning",
  "process/signals.js": "kill _kill",
  "process/identity.js": `abort chdir umask ppid execve ${isWindows() ? "" : CREDENTIALS}`,
  "process/resources.js": "cpuUsage threadCpuUsage resourceUsage availableMemory constrainedMemory",
  "process/exceptions.js":
    "setUncaughtExceptionCaptureCallback hasUncaughtExceptionCaptureCallback",
  "process/miscellany.js": `allowedNodeEnvironmentFlags config features dlopen finalization loadEnvFile openStdin
    ref unref _rawDebug getActiveResourcesInfo setSourceMapsEnabled _preload_modules debugPort`,
  "process/bindings.js": "binding",
  "process/report.js": "report",
};

/** @param {any} process @param {boolean} isWorker */
export function setUp(process, isWorker) {
  const prototype = Object.setPrototypeOf(Object.getPrototypeOf(process), EventEmitter.prototype);
  const constructor = function process() {};
  constructor.prototype = prototype;
  Reflect.defineProperty(prototype, "constructor", {
    value: constructor,
    writable: true,
    configurable: true,
  });
  Reflect.apply(EventEmitter, process, []);
  for (const file of Object.keys(LAZY)) {
    for (const name of LAZY[file].split(" ")) {
      if (name !== "") defineLazily(process, name.trim(), () => load(file)[name.trim()]);
    }
  }
  for (const name of ["stdout", "stdin", "stderr"])
    defineLazily(process, name, () => load("process/stdio.js")[name]());
  Reflect.defineProperty(process, "sourceMapsEnabled", {
    get: () => builtin("module").getSourceMapsSupport().enabled,
    enumerable: true,
    configurable: true,
  });
  // Not settled, since the entry may have yet to be loaded.
  Reflect.defineProperty(process, "mainModule", {
    get: () => builtin("module").createRequire(process.execPath).main,
    set(value) {
      defineHidden(process, "mainModule", value);
    },
    configurable: true,
  });
  process.on("warning", (/** @type {unknown} */ warning) =>
    load("process/warnings.js").print(warning),
  );
  const flags = `${process.execArgv} ${process.env.NODE_OPTIONS}`;
  if (flags.includes("-warnings") || flags.includes("-deprecation")) {
    load("process/warnings.js").readFlags(process);
  }
  if (isWorker) return;

  /** @param {unknown} event */
  const isSignal = (event) => typeof event === "string" && event.startsWith("SIG");
  process.on(
    "newListener",
    (/** @type {any} */ event) => isSignal(event) && load("process/signals.js").start(event),
  );
  process.on(
    "removeListener",
    (/** @type {any} */ event) => isSignal(event) && load("process/signals.js").stop(event),
  );
  if (process.env.NODE_CHANNEL_FD !== undefined)
    load("child_process/channel.js").connectToParent(process);
}
