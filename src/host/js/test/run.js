// Running test files, each in a process of its own: `run()` and `joke --test`.

import { builtin, load } from "joke:host";
import { Readable } from "../stream/readable.js";
import { notSupported } from "../support/errors.js";
import {
  optionalSignal,
  requireArray,
  requireInteger,
  requireObject,
} from "../support/validate.js";
import { decodeEvent, elapsedSince, EVENT_MARK, failure, Totals } from "./events.js";
import { settings } from "./settings.js";

const EXTENSIONS = "{js,cjs,mjs,ts,cts,mts}";
const DEFAULT_PATTERNS = ["**/*{.,-,_}test", "**/test-*", "**/test", "**/test/**/*"].map(
  (stem) => `${stem}.${EXTENSIONS}`,
);
const UNSUPPORTED_OPTIONS = [
  "watch",
  "coverage",
  "inspectPort",
  "rerunFailuresFilePath",
  "globalSetupPath",
  "randomize",
];

/** @typedef {import("./events.js").TestEvent} TestEvent */

/** @param {string[]} patterns @param {string} cwd @returns {string[]} */
function findFiles(patterns, cwd) {
  const { globSync, statSync } = builtin("fs");
  const { basename, resolve } = builtin("path");
  const isFile = (/** @type {string} */ path) =>
    statSync(resolve(cwd, path), { throwIfNoEntry: false })?.isFile();
  const exclude = (/** @type {string} */ path) => basename(path) === "node_modules";
  const found = patterns.flatMap((pattern) =>
    isFile(pattern) ? [pattern] : globSync(pattern, { cwd, exclude }).filter(isFile),
  );
  return Array.from(new Set(found)).sort();
}

/** @param {any} options @returns {string[]} */
function flagsFor({
  execArgv = [],
  only,
  forceExit,
  timeout,
  testNamePatterns = [],
  testSkipPatterns = [],
}) {
  return [
    ...settings.childFlags,
    ...execArgv,
    ...(only ? ["--test-only"] : []),
    ...(forceExit ? ["--test-force-exit"] : []),
    ...(Number.isFinite(timeout) ? [`--test-timeout=${timeout}`] : []),
    ...[testNamePatterns].flat().map((pattern) => `--test-name-pattern=${pattern}`),
    ...[testSkipPatterns].flat().map((pattern) => `--test-skip-pattern=${pattern}`),
  ];
}

/** Starts a file, and gives a stream of its events. @param {string} name @param {any} options */
function startFile(name, options) {
  const { cwd, signal, argv = [], env = process.env } = options;
  const file = builtin("path").resolve(cwd, name);
  const events = new Readable({ objectMode: true, read() {} });
  const start = performance.now();
  const child = builtin("child_process").spawn(
    process.execPath,
    [...flagsFor(options), file, ...argv],
    {
      cwd,
      signal,
      env: { ...env, NODE_TEST_CONTEXT: "child" },
      stdio: ["ignore", "pipe", "pipe"],
    },
  );
  const totals = new Totals();
  let startError;
  child.on("error", (/** @type {unknown} */ error) => (startError = error));

  for (const source of ["stdout", "stderr"]) {
    builtin("readline")
      .createInterface({ input: child[source], crlfDelay: Infinity })
      .on("line", (/** @type {string} */ line) => {
        const [printed, encoded] = line.split(EVENT_MARK);
        if (printed !== "" || encoded === undefined)
          events.push({ type: `test:${source}`, data: { file, message: `${printed}\n` } });
        if (encoded === undefined) return;
        const event = decodeEvent(encoded);
        totals.count(event);
        events.push(event);
      });
  }

  // The file is a test itself if it has none, or if it failed in a way that none explains.
  child.on("close", (/** @type {number | null} */ status) => {
    if (totals.counts.topLevel === 0 || (status !== 0 && totals.success)) {
      const error =
        status === 0
          ? undefined
          : failure(
              signal?.aborted ? "testAborted" : "testCodeFailure",
              startError ?? "test failed",
            );
      const data = { name, nesting: 0, file, line: 1, column: 1 };
      events.push({ type: "test:start", data });
      events.push({
        type: error ? "test:fail" : "test:pass",
        data: { ...data, details: { duration_ms: elapsedSince(start), type: "test", error } },
      });
    }
    events.push(null);
  });
  return { events, closed: new Promise((resolve) => child.on("close", resolve)) };
}

/** Files run side by side, and are reported one after another. @param {string[]} files @param {number} concurrency @param {any} options @param {(event: TestEvent) => void} emit */
async function runFiles(files, concurrency, options, emit) {
  const started = files.map(() => Promise.withResolvers());
  let next = 0;
  async function work() {
    while (next < files.length) {
      const { events, closed } = startFile(files[next], options);
      started[next++].resolve(events);
      await closed;
    }
  }
  for (let count = Math.min(concurrency, files.length); count > 0; count--) work();
  const totals = new Totals();
  for (const { promise } of started) {
    for await (const event of /** @type {any} */ (await promise)) {
      totals.count(event);
      if (event.data.nesting === 0 && event.data.details)
        event.data.testNumber = totals.counts.topLevel;
      emit(event);
    }
  }
  totals.summarise().forEach(emit);
}

/** @param {any} options */
export function run(options = {}) {
  requireObject(options, "options");
  const refused =
    UNSUPPORTED_OPTIONS.find((name) => options[name]) ??
    (options.isolation === "none" && "isolation: 'none'");
  if (refused) throw notSupported(`The option ${refused} of run()`);
  const {
    cwd = process.cwd(),
    globPatterns = DEFAULT_PATTERNS,
    concurrency = false,
    shard,
    setup,
  } = options;
  optionalSignal(options.signal);
  let { files = findFiles(globPatterns, cwd) } = options;
  requireArray(files, "options.files");
  if (typeof concurrency !== "boolean") requireInteger(concurrency, "options.concurrency", 1);
  if (shard) {
    requireInteger(shard.total, "options.shard.total", 1);
    requireInteger(shard.index, "options.shard.index", 1, shard.total);
    files = files.filter((_, index) => index % shard.total === shard.index - 1);
  }
  const width =
    concurrency === true ? Math.max(builtin("os").availableParallelism() - 1, 1) : concurrency || 1;
  const stream = new Readable({ objectMode: true, read() {} });
  const emit = (/** @type {TestEvent} */ event) => {
    stream.emit(event.type, event.data);
    stream.push(event);
  };
  Promise.resolve(setup?.(stream))
    .then(() => runFiles(files, width, { ...options, cwd }, emit))
    .then(
      () => stream.push(null),
      (error) => stream.destroy(error),
    );
  return stream;
}

/** `joke --test`, whose operands are the patterns. */
export function runFromCommandLine() {
  const patterns = process.argv.slice(1);
  const files = findFiles(patterns.length > 0 ? patterns : DEFAULT_PATTERNS, process.cwd());
  if (patterns.length > 0 && files.length === 0) {
    process.stderr.write(`Could not find '${patterns.join(", ")}'\n`);
    process.exit(1);
  }
  const [index, total] = settings.shard?.split("/").map(Number) ?? [];
  run({ files, concurrency: settings.concurrency, shard: settings.shard && { index, total } })
    .on("test:summary", ({ success }) => (process.exitCode = success ? 0 : 1))
    .on("data", load("test/output.js").openOutput());
}
