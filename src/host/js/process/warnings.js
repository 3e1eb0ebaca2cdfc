// process.emitWarning, and the flags that say what becomes of warnings.

import { invalidType } from "joke:errors";
import { builtin, nextTick } from "joke:host";
import { requireString } from "../support/validate.js";
import { flagValues } from "./flags.js";

/** @type {Record<string, string>} */
const PROPERTIES = {
  "--no-deprecation": "noDeprecation",
  "--throw-deprecation": "throwDeprecation",
  "--trace-deprecation": "traceDeprecation",
  "--trace-warnings": "traceProcessWarnings",
  "--no-warnings": "noProcessWarnings",
};

/** @param {any} process */
export function readFlags(process) {
  for (const flag of Object.keys(PROPERTIES))
    if (flagValues(flag, process).length > 0) process[PROPERTIES[flag]] = true;
}

/** @param {any} warning */
export function print(warning) {
  if (
    process.noProcessWarnings ||
    process.env.NODE_NO_WARNINGS === "1" ||
    !(warning instanceof Error)
  )
    return;
  const { name, code, detail, stack } = /** @type {any} */ (warning);
  const isDeprecation = name === "DeprecationWarning";
  const disabled = flagValues("--disable-warning");
  if (
    disabled.includes(name) ||
    disabled.includes(code) ||
    (isDeprecation && process.noDeprecation)
  )
    return;
  const isTraced = process.traceProcessWarnings || (isDeprecation && process.traceDeprecation);
  const summary =
    typeof warning.toString === "function" ? `${warning}` : `${name}: ${warning.message}`;
  const details = typeof detail === "string" ? `\n${detail}` : "";
  const text = `(node:${process.pid}) ${code ? `[${code}] ` : ""}${isTraced && stack ? stack : summary}${details}\n`;
  const path = flagValues("--redirect-warnings").at(-1) ?? process.env.NODE_REDIRECT_WARNINGS;
  try {
    if (path) return builtin("fs").appendFileSync(path, text);
  } catch {
    // A warning that its file refuses is shown instead.
  }
  process.stderr.write(text);
}

/** @param {any} warning @param {any} [type] @param {any} [code] @param {any} [caller] */
export function emitWarning(warning, type, code, caller) {
  let detail;
  if (typeof type === "object" && type !== null && !Array.isArray(type)) {
    ({ code, detail, ctor: caller, type } = type);
  } else if (typeof type === "function") {
    [caller, type, code] = [type, undefined, undefined];
  }
  if (typeof code === "function") [caller, code] = [code, undefined];
  if (type !== undefined) requireString(type, "type");
  if (code !== undefined) requireString(code, "code");
  if (typeof warning === "string") {
    warning = Object.assign(new Error(warning), { name: type || "Warning" });
    if (code !== undefined) warning.code = code;
    if (typeof detail === "string") warning.detail = detail;
    Error.captureStackTrace(warning, caller);
  } else if (!(warning instanceof Error)) {
    throw invalidType("warning", "of type string or an instance of Error", warning);
  }
  const isDeprecation = warning.name === "DeprecationWarning";
  if (isDeprecation && process.noDeprecation) return;
  nextTick(() => {
    if (isDeprecation && process.throwDeprecation) throw warning;
    process.emit("warning", warning);
  });
}
