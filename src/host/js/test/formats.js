// The built-in reporters. Each is a class whose `format` gives the text for one event.

import { builtin, inspect } from "joke:host";
import { styleText } from "../util/styles.js";

/** @typedef {import("./events.js").TestEvent} TestEvent */

/** @param {string} text @param {string} margin */
function indent(text, margin) {
  return margin + text.replaceAll("\n", `\n${margin}`);
}

/** @param {any} data @param {boolean} [namesKind] */
function directive({ skip, todo, expectFailure }, namesKind) {
  const kind = skip ? "SKIP" : todo ? "TODO" : expectFailure ? "EXPECTED FAILURE" : undefined;
  const reason = typeof (skip || todo) === "string" ? skip || todo : undefined;
  if (!kind) return "";
  return ` # ${namesKind && reason ? `${kind} ${reason}` : (reason ?? kind)}`;
}

/** @param {any} data */
function resultLine(data) {
  const { error, duration_ms: duration } = data.details;
  const [mark, colour] = data.skip
    ? ["﹣", "gray"]
    : !error
      ? ["✔", "green"]
      : data.todo
        ? ["⚠", "yellow"]
        : ["✖", "red"];
  return `${styleText(colour, `${mark} ${data.name}`)} ${styleText("gray", `(${duration}ms)`)}${directive(data)}`;
}

/** @param {any} data */
function failureReport(data) {
  return `${resultLine(data)}\n${indent(inspect(data.details.error.cause), "  ")}\n`;
}

/** @param {any} data */
function placeOf({ file, line, column }) {
  return `${file?.startsWith("file:") ? builtin("url").fileURLToPath(file) : file}:${line}:${column}`;
}

class Spec {
  /** Tests that have started, whose headings show only if they turn out to have subtests. @type {any[]} */
  #unannounced = [];
  #failures = [];

  /** @param {TestEvent} event */
  format({ type, data }) {
    const margin = (/** @type {any} */ { nesting }) => "  ".repeat(nesting);
    switch (type) {
      case "test:start":
        this.#unannounced.push(data);
        return "";
      case "test:pass":
      case "test:fail": {
        if (data.details.error && data.details.error.failureType !== "subtestsFailed")
          this.#failures.push(data);
        const headings = this.#unannounced.splice(0).filter((each) => each.nesting < data.nesting);
        return `${headings.map((each) => `${margin(each)}▶ ${each.name}\n`).join("")}${margin(data)}${resultLine(data)}\n`;
      }
      case "test:diagnostic":
        return `${margin(data)}${styleText("blue", `ℹ ${data.message}`)}\n`;
      case "test:stdout":
      case "test:stderr":
        return data.message;
      case "test:summary": {
        const describe = (/** @type {any} */ each) =>
          `\ntest at ${builtin("path").relative("", placeOf(each))}\n${failureReport(each)}`;
        return this.#failures.length === 0
          ? ""
          : `\n${styleText("red", "✖ failing tests:")}\n${this.#failures.splice(0).map(describe).join("")}`;
      }
      default:
        return "";
    }
  }
}

class Dot {
  #column = 0;
  #failures = [];

  /** @param {TestEvent} event */
  format({ type, data }) {
    if (type === "test:summary") {
      return this.#failures.length === 0
        ? "\n"
        : `\n\n${styleText("red", "Failed tests:")}\n\n${this.#failures.map(failureReport).join("")}`;
    }
    if (type !== "test:pass" && type !== "test:fail") return "";
    if (type === "test:fail") this.#failures.push(data);
    const endsRow = ++this.#column % Math.max(process.stdout.columns ?? 20, 20) === 0;
    return (
      (type === "test:pass" ? styleText("green", ".") : styleText("red", "X")) +
      (endsRow ? "\n" : "")
    );
  }
}

/** @param {string} text */
function escapeTap(text) {
  return String(text).replace(/[\\#]/g, "\\$&").replaceAll("\n", "\\n");
}

/** @param {Record<string, unknown>} fields */
function yaml(fields) {
  const line = ([key, value]) => {
    const text = typeof value === "string" ? value : inspect(value);
    if (key === "stack" || text.includes("\n")) return `${key}: |-\n${indent(text, "  ")}`;
    return `${key}: ${typeof value === "string" ? inspect(value, { maxStringLength: Infinity }) : text}`;
  };
  return Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(line)
    .join("\n");
}

/** @param {any} data */
function tapDetails(data) {
  const { duration_ms, type, error } = data.details;
  if (!error) return { duration_ms, type };
  const { code = error.code, name, expected, actual, operator, stack } = Object(error.cause);
  const frames = String(stack)
    .match(/(?<=^\s+at ).*/gm)
    ?.join("\n");
  const kind = name === "Error" ? undefined : name;
  return {
    duration_ms,
    type,
    location: placeOf(data),
    failureType: error.failureType,
    error: error.message,
    code,
    name: kind,
    expected,
    actual,
    operator,
    stack: frames,
  };
}

/** https://testanything.org/tap-version-13-specification.html */
class Tap {
  #heading = "TAP version 13\n";

  /** @param {TestEvent} event */
  format(event) {
    const body = Tap.#body(event);
    const text =
      this.#heading +
      (body === undefined ? "" : `${indent(body, "    ".repeat(event.data.nesting ?? 0))}\n`);
    this.#heading = "";
    return text;
  }

  /** @param {TestEvent} event */
  static #body({ type, data }) {
    switch (type) {
      case "test:start":
        return `# Subtest: ${escapeTap(data.name)}`;
      case "test:pass":
      case "test:fail": {
        const verdict = `${type === "test:pass" ? "ok" : "not ok"} ${data.testNumber} - ${escapeTap(data.name)}${directive(data, true)}`;
        return `${verdict}\n${indent(`---\n${yaml(tapDetails(data))}\n...`, "  ")}`;
      }
      case "test:plan":
        return `1..${data.count}`;
      case "test:diagnostic":
        return `# ${escapeTap(data.message)}`;
      case "test:stdout":
      case "test:stderr":
        return `# ${escapeTap(data.message.trimEnd())}`;
      default:
        return undefined;
    }
  }
}

export const FORMATS = { __proto__: null, spec: Spec, dot: Dot, tap: Tap };
