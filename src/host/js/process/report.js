// `process.report`, as far as it describes the program and its machine.

import { builtin } from "joke:host";
import { kernelReport } from "joke:system";
import { notSupported } from "../support/errors.js";

/** Packages tell glibc from musl by these. */
function sharedObjects() {
  return [...new Set(kernelReport("/proc/self/maps")?.match(/\/.*\.so\b.*/g) ?? [])];
}

/** @param {string[]} libraries */
function glibcVersion(libraries) {
  const path = libraries.find((library) => /\/libc(?:-[\d.]+)?\.so/.test(library));
  const contents = path ? builtin("fs").readFileSync(path, "latin1") : "";
  return /GNU C Library .*? version (\d+\.\d+)/.exec(contents)?.[1];
}

export const report = {
  excludeNetwork: false,

  /** @param {Error} [error] */
  getReport(error = new Error("JavaScript Callstack")) {
    const [os, libraries] = [builtin("os"), sharedObjects()];
    const [message, ...stack] = `${error.stack}`.split("\n").map((line) => line.trim());
    const header = {
      event: "JavaScript API",
      trigger: "GetReport",
      dumpEventTime: new Date().toISOString(),
      processId: process.pid,
      cwd: process.cwd(),
      commandLine: [process.argv0, ...process.execArgv, ...process.argv.slice(1)],
      nodejsVersion: process.version,
      glibcVersionRuntime: glibcVersion(libraries),
      arch: process.arch,
      platform: process.platform,
      componentVersions: { ...process.versions },
      osName: os.type(),
      osRelease: os.release(),
      osMachine: os.machine(),
      host: os.hostname(),
    };
    return {
      header,
      javascriptStack: { message, stack },
      environmentVariables: { ...process.env },
      sharedObjects: libraries,
    };
  },

  writeReport() {
    throw notSupported("process.report.writeReport");
  },
};
