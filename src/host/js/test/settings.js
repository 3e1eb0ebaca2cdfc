// The test runner's command-line flags.

import { invalidValue } from "joke:errors";
import { parseArgs } from "../util/parse_args.js";

const [ONE, SEVERAL, FLAG] = [
  { type: "string" },
  { type: "string", multiple: true, default: [] },
  { type: "boolean" },
];

const { values, tokens } = parseArgs({
  args: process.execArgv,
  strict: false,
  tokens: true,
  options: {
    test: FLAG,
    "test-only": FLAG,
    "test-force-exit": FLAG,
    "test-update-snapshots": FLAG,
    "test-name-pattern": SEVERAL,
    "test-skip-pattern": SEVERAL,
    "test-reporter": SEVERAL,
    "test-reporter-destination": SEVERAL,
    "test-concurrency": ONE,
    "test-timeout": ONE,
    "test-shard": ONE,
  },
});

/** Either `/source/flags`, or only the source. @param {string} text @param {string} flag */
function toPattern(text, flag) {
  const [, source = text, flags] = /^\/(.*)\/([a-z]*)$/.exec(text) ?? [];
  try {
    return new RegExp(source, flags);
  } catch {
    throw invalidValue(flag, "is an invalid regular expression", text);
  }
}

const parentOnly = tokens.filter((token) =>
  /^test(?:-reporter.*|-concurrency|-shard)?$/.test(token.name),
);
const parentOnlyPlaces = new Set(
  parentOnly.flatMap(({ index, inlineValue }) =>
    inlineValue === false ? [index, index + 1] : [index],
  ),
);

export const settings = {
  /** Whether this process runs test files, rather than being one. */
  isRunner: Boolean(values.test),
  /** Whether a runner has started this process, and reads its events. */
  isChild: process.env.NODE_TEST_CONTEXT === "child",
  only: Boolean(values["test-only"]),
  forceExit: Boolean(values["test-force-exit"]),
  updateSnapshots: Boolean(values["test-update-snapshots"]),
  /** @type {RegExp[]} */
  namePatterns: values["test-name-pattern"].map((text) => toPattern(text, "--test-name-pattern")),
  /** @type {RegExp[]} */
  skipPatterns: values["test-skip-pattern"].map((text) => toPattern(text, "--test-skip-pattern")),
  /** @type {string[]} */
  reporters: values["test-reporter"],
  /** @type {string[]} */
  destinations: values["test-reporter-destination"],
  concurrency: Number(values["test-concurrency"]) || true,
  timeout: Number(values["test-timeout"]) || Infinity,
  /** @type {string | undefined} */
  shard: values["test-shard"],
  /** What a runner passes on to its files. @type {string[]} */
  childFlags: process.execArgv.filter((_, index) => !parentOnlyPlaces.has(index)),
};
