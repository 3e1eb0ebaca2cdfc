// The console's methods, and `console.Console`: https://nodejs.org/api/console.html
//
// The global console logs from Rust, and comes here for the methods that keep state.

import {
  drawTable,
  format,
  formatDuration,
  isTerminal,
  now,
  print,
  setIndentation,
  usesColours,
} from "joke:console";
import { codedTypeError } from "joke:errors";
import { inspect } from "joke:host";
import { callable, defineHidden, ignore } from "./support/classes.js";
import { warn } from "./support/errors.js";
import { requireArray, requireInteger, requireObject, requireOneOf } from "./support/validate.js";

/** @typedef {"debug" | "log" | "info" | "warn" | "error"} Level */

const CLEAR_SCREEN = "\x1b[1;1H\x1b[0J";
const OUTPUT = Symbol("output");

/** What one console keeps, and the way to the standard streams that the global one takes. */
class Output {
  /** @type {Map<string, number>} */
  counts = new Map();
  /** @type {Map<string, number>} */
  timers = new Map();
  indentation = 0;
  groupIndentation = 2;

  /** @param {Level} level @returns {object} */
  options(level) {
    return usesColours(level) ? { colors: true } : {};
  }

  /** @param {Level} level @param {string} text */
  print(level, text) {
    print(level, text);
  }

  /** @param {Level} level @param {unknown[]} values */
  log(level, values) {
    this.print(level, format(this.options(level), ...values));
  }

  /** @param {number} groups */
  indent(groups) {
    this.indentation = Math.max(this.indentation + groups * this.groupIndentation, 0);
    if (this === standardOutput) setIndentation(this.indentation);
  }

  clear() {
    if (process) clearTerminal(process.stdout);
    else if (isTerminal()) print("log", `${CLEAR_SCREEN}\x1b[1A`);
  }
}
const standardOutput = new Output();

/** @param {any} stream */
function clearTerminal(stream) {
  if (stream.isTTY && process?.env.TERM !== "dumb") stream.write(CLEAR_SCREEN);
}

class StreamOutput extends Output {
  #console;
  #settings;

  /** @param {any} owner @param {{ ignoreErrors: boolean, colorMode: unknown, inspectOptions?: any, groupIndentation: number }} settings */
  constructor(owner, settings) {
    super();
    this.#console = owner;
    this.#settings = settings;
    this.groupIndentation = settings.groupIndentation;
  }

  /** @param {Level} level */
  #stream(level) {
    return level === "warn" || level === "error" ? this.#console._stderr : this.#console._stdout;
  }

  /** @param {Level} level */
  options(level) {
    const { colorMode, inspectOptions } = this.#settings;
    const stream = this.#stream(level);
    const colors =
      colorMode === "auto"
        ? Boolean(stream.isTTY) && (stream.getColorDepth?.() ?? 4) > 2
        : colorMode;
    return {
      colors,
      ...(inspectOptions instanceof Map ? inspectOptions.get(stream) : inspectOptions),
    };
  }

  /** @param {Level} level @param {string} text */
  print(level, text) {
    const margin = " ".repeat(this.indentation);
    const lines = `${margin}${margin ? text.replaceAll("\n", `\n${margin}`) : text}\n`;
    if (this.#settings.ignoreErrors) writeQuietly(this.#stream(level), lines);
    else this.#stream(level).write(lines);
  }

  clear() {
    clearTerminal(this.#console._stdout);
  }
}

/** A console carries on whatever becomes of its output. @param {any} stream @param {string} text */
export function writeQuietly(stream, text) {
  try {
    stream.write(text, (/** @type {unknown} */ error) => {
      if (error && stream.listenerCount?.("error") === 0) stream.once("error", ignore);
    });
  } catch (error) {
    if (error instanceof RangeError && error.message.includes("call stack")) throw error;
  }
}

/** @param {any} self @returns {Output} */
function outputOf(self) {
  return self?.[OUTPUT] ?? standardOutput;
}

/** @param {any} self @param {string} method @param {string} label @param {unknown[]} values */
function showTime(self, method, label, values) {
  const start = outputOf(self).timers.get(label);
  if (start === undefined) warn(`No such label '${label}' for console.${method}()`);
  else relay(self, "log", "%s: %s", label, formatDuration(now() - start), ...values);
}

/** Goes through the console's own `log`, `warn` or `error`, which a script may have replaced. @param {any} self @param {Level} level @param {unknown[]} values */
function relay(self, level, ...values) {
  (self?.[OUTPUT] ? self : console)[level](...values);
}

/** @param {any} stream @param {string} name */
function requireWritable(stream, name) {
  if (typeof stream?.write === "function") return;
  throw codedTypeError(
    "ERR_CONSOLE_WRITABLE_STREAM",
    `Console expects a writable stream instance for ${name}`,
  );
}

/** @param {any} options */
function readSettings({ ignoreErrors = true, colorMode, inspectOptions, groupIndentation = 2 }) {
  if (colorMode !== undefined) requireOneOf(colorMode, "colorMode", ["auto", true, false]);
  requireInteger(groupIndentation, "groupIndentation", 0, 1000);
  if (inspectOptions !== undefined) requireObject(inspectOptions, "options.inspectOptions");
  if (inspectOptions?.colors !== undefined && colorMode !== undefined) {
    const message =
      'Option "options.inspectOptions.color" cannot be used in combination with option "colorMode"';
    throw codedTypeError("ERR_INCOMPATIBLE_OPTION_PAIR", message);
  }
  return {
    ignoreErrors: Boolean(ignoreErrors),
    colorMode: colorMode ?? "auto",
    inspectOptions,
    groupIndentation,
  };
}

export const Console = callable(
  function Console(first, second, ignoreErrors) {
    if (!(this instanceof Console))
      return Reflect.construct(Console, [first, second, ignoreErrors]);
    const options =
      !first || typeof first.write === "function"
        ? { stdout: first, stderr: second, ignoreErrors }
        : first;
    const { stdout, stderr = stdout } = options;
    requireWritable(stdout, "stdout");
    requireWritable(stderr, "stderr");
    defineHidden(this, "_stdout", stdout);
    defineHidden(this, "_stderr", stderr);
    defineHidden(this, OUTPUT, new StreamOutput(this, readSettings(options)));
    for (const name of Object.keys(Console.prototype)) {
      this[name] = Object.defineProperty(this[name].bind(this), "name", { value: name });
    }
    return undefined;
  },
  class {
    /** @param {any} value */
    static [Symbol.hasInstance](value) {
      return (
        (value === console && this === Console) ||
        Object.prototype.isPrototypeOf.call(this.prototype, value)
      );
    }

    /** @param {unknown[]} values */
    log(...values) {
      outputOf(this).log("log", values);
    }

    /** @param {unknown[]} values */
    info(...values) {
      outputOf(this).log("info", values);
    }

    /** @param {unknown[]} values */
    debug(...values) {
      outputOf(this).log("debug", values);
    }

    /** @param {unknown[]} values */
    warn(...values) {
      outputOf(this).log("warn", values);
    }

    /** @param {unknown[]} values */
    error(...values) {
      outputOf(this).log("error", values);
    }

    /** @param {unknown[]} values */
    dirxml(...values) {
      outputOf(this).log("log", values);
    }

    /** @param {unknown} value @param {object} [options] */
    dir(value, options) {
      const output = outputOf(this);
      output.print(
        "log",
        inspect(value, { customInspect: false, ...output.options("log"), ...options }),
      );
    }

    /** @param {unknown} data @param {unknown[]} [columns] */
    table(data, columns) {
      if (columns !== undefined) requireArray(columns, "properties");
      const isTabular = typeof data === "object" && data !== null;
      relay(
        this,
        "log",
        isTabular ? drawTable(data, columns, outputOf(this).options("log")) : data,
      );
    }

    /** @param {unknown[]} values */
    trace(...values) {
      const record = {
        name: "Trace",
        message: format(outputOf(this).options("warn"), ...values),
        stack: "",
      };
      Error.captureStackTrace(
        record,
        outputOf(this) === standardOutput ? console.trace : undefined,
      );
      outputOf(this).print("warn", String(record.stack));
    }

    /** @param {unknown} condition @param {unknown[]} values */
    assert(condition, ...values) {
      if (condition) return;
      const start =
        typeof values[0] === "string" ? `Assertion failed: ${values.shift()}` : "Assertion failed";
      outputOf(this).log("error", [start, ...values]);
    }

    clear() {
      outputOf(this).clear();
    }

    count(label = "default") {
      const { counts } = outputOf(this);
      const key = `${label}`;
      counts.set(key, (counts.get(key) ?? 0) + 1);
      relay(this, "log", `${key}: ${counts.get(key)}`);
    }

    countReset(label = "default") {
      if (!outputOf(this).counts.delete(`${label}`)) warn(`Count for '${label}' does not exist`);
    }

    /** @param {unknown[]} values */
    group(...values) {
      if (values.length > 0) relay(this, "log", ...values);
      outputOf(this).indent(1);
    }

    /** @param {unknown[]} values */
    groupCollapsed(...values) {
      if (values.length > 0) relay(this, "log", ...values);
      outputOf(this).indent(1);
    }

    groupEnd() {
      outputOf(this).indent(-1);
    }

    time(label = "default") {
      const { timers } = outputOf(this);
      if (timers.has(`${label}`)) warn(`Label '${label}' already exists for console.time()`);
      else timers.set(`${label}`, now());
    }

    /** @param {unknown[]} values */
    timeLog(label = "default", ...values) {
      showTime(this, "timeLog", `${label}`, values);
    }

    timeEnd(label = "default") {
      showTime(this, "timeEnd", `${label}`, []);
      outputOf(this).timers.delete(`${label}`);
    }
  },
);

/** A copy, so that changing `Console.prototype` leaves the global console alone. */
export const methods = { ...Console.prototype };

export const standardStream = (/** @type {string} */ name) => process?.[name];
