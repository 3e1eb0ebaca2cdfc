// Colours and styles of text at a terminal: `util.styleText` and `inspect.colors`.

import { invalidType } from "joke:errors";
import { defineHidden } from "../support/classes.js";
import { stripControlSequences } from "../support/terminal.js";
import { requireBoolean, requireOneOf, requireString } from "../support/validate.js";

/** The codes that turn each style on and off. @type {Record<string, number[]>} */
export const colors = {
  __proto__: null,
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  doubleunderline: [21, 24],
  framed: [51, 54],
  overlined: [53, 55],
};
for (const [index, hue] of [
  "Black",
  "Red",
  "Green",
  "Yellow",
  "Blue",
  "Magenta",
  "Cyan",
  "White",
].entries()) {
  colors[hue.toLowerCase()] = [30 + index, 39];
  colors[`bg${hue}`] = [40 + index, 49];
  colors[index === 0 ? "gray" : `${hue.toLowerCase()}Bright`] = [90 + index, 39];
  colors[index === 0 ? "bgGray" : `bg${hue}Bright`] = [100 + index, 49];
}
const ALIASES = {
  grey: "gray",
  blackBright: "gray",
  bgGrey: "bgGray",
  bgBlackBright: "bgGray",
  faint: "dim",
  crossedout: "strikethrough",
  strikeThrough: "strikethrough",
  crossedOut: "strikethrough",
  conceal: "hidden",
  swapColors: "inverse",
  swapcolors: "inverse",
  doubleUnderline: "doubleunderline",
};
for (const [alias, name] of Object.entries(ALIASES)) defineHidden(colors, alias, colors[name]);

/** The colours that `inspect` uses. They cannot be changed. */
export const styles = Object.freeze({
  special: "cyan",
  number: "yellow",
  bigint: "yellow",
  boolean: "yellow",
  undefined: "grey",
  null: "bold",
  string: "green",
  symbol: "green",
  date: "magenta",
  regexp: "red",
  module: "underline",
});

/** @param {any} stream */
export function takesColours(stream) {
  const { FORCE_COLOR, NO_COLOR, NODE_DISABLE_COLORS, TERM } = process?.env ?? {};
  if (FORCE_COLOR !== undefined) return ["", "1", "2", "3", "true"].includes(FORCE_COLOR);
  return Boolean(stream?.isTTY) && !NO_COLOR && !NODE_DISABLE_COLORS && TERM !== "dumb";
}

/** @param {string} name @returns {(string | number)[]} */
function codesFor(name) {
  const digits = typeof name === "string" && /^#([\da-f]{3}|[\da-f]{6})$/i.exec(name)?.[1];
  if (digits) {
    const parts =
      digits.length === 3 ? Array.from(digits, (digit) => digit + digit) : digits.match(/../g);
    return [`38;2;${parts.map((part) => Number.parseInt(part, 16)).join(";")}`, 39];
  }
  if (colors[name] === undefined) requireOneOf(name, "format", Object.getOwnPropertyNames(colors));
  return colors[name];
}

/** @param {string | string[]} format @param {string} text @param {{ validateStream?: boolean, stream?: any }} options */
export function styleText(format, text, { validateStream = true, stream = process?.stdout } = {}) {
  requireString(text, "text");
  requireBoolean(validateStream, "options.validateStream");
  if (validateStream && stream !== undefined && typeof stream?.on !== "function") {
    throw invalidType("stream", "an instance of ReadableStream, WritableStream, or Stream", stream);
  }
  const codes = [format]
    .flat()
    .filter((name) => name !== "none")
    .map(codesFor);
  if (validateStream && !takesColours(stream)) return text;
  return codes.reduceRight((inner, [on, off]) => {
    const [start, end] = [`\x1b[${on}m`, `\x1b[${off}m`];
    // A nested style's end would end this one too. Bold and dim share theirs.
    const resumed = inner.replaceAll(end, (_, at) =>
      at + end.length === inner.length ? end : off === 22 ? end + start : start,
    );
    return start + resumed + end;
  }, text);
}

/** @param {string} text */
export function stripVTControlCharacters(text) {
  requireString(text, "str");
  return stripControlSequences(text);
}
