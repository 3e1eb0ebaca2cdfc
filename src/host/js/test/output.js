// Sending a run's events to the reporters that the command line names.

import { invalidValue } from "joke:errors";
import { builtin } from "joke:host";
import { notSupported } from "../support/errors.js";
import { FORMATS } from "./formats.js";
import { settings } from "./settings.js";

/** @param {string} name @returns {(text: string) => void} */
function openDestination(name) {
  // Bound now, since a test may replace `write`.
  if (name === "stdout" || name === "stderr") return process[name].write.bind(process[name]);
  const { openSync, writeFileSync } = builtin("fs");
  const descriptor = openSync(name, "w");
  return (text) => writeFileSync(descriptor, text);
}

/** @param {string} name @param {(text: string) => void} write @returns {(event: import("./events.js").TestEvent) => void} */
function openReporter(name, write) {
  if (FORMATS[name]) {
    const reporter = new FORMATS[name]();
    return (event) => {
      const text = reporter.format(event);
      if (text !== "") write(text);
    };
  }
  if (name === "junit" || name === "lcov") throw notSupported(`The ${name} reporter`);
  const exports = builtin("module").createRequire(`${process.cwd()}/`)(name);
  const reporter = exports.default ?? exports;
  const { Readable, Stream } = builtin("stream");
  const events = new Readable({ objectMode: true, read() {} });
  events
    .compose(reporter.prototype instanceof Stream ? new reporter() : reporter)
    .on("data", write);
  return (event) => {
    events.push(event);
    if (event.type === "test:summary") events.push(null);
  };
}

/** @returns {(event: import("./events.js").TestEvent) => void} */
export function openOutput() {
  const names = settings.reporters.length > 0 ? settings.reporters : ["spec"];
  const destinations =
    settings.destinations.length === 0 && names.length === 1 ? ["stdout"] : settings.destinations;
  if (destinations.length !== names.length) {
    throw invalidValue(
      "--test-reporter",
      "must match the number of specified '--test-reporter-destination'",
      names,
    );
  }
  const reporters = names.map((name, index) =>
    openReporter(name, openDestination(destinations[index])),
  );
  return (event) => reporters.forEach((report) => report(event));
}
