// Glob patterns, as the shell reads them: `*`, `?`, `[a-z]`, `{a,b}`, `{1..3}`, `**` and `@(a|b)`.

import { codedRangeError } from "joke:errors";

/** A name, a pattern for one name, or `**`. @typedef {string | RegExp | symbol} Part */

export const ANY_DEPTH = Symbol("**");
const MAX_ALTERNATIVES = 100_000;

/** @type {Record<string, string>} */
const NAMED_CLASSES = {
  __proto__: null,
  alnum: "\\p{L}\\p{Nl}\\p{Nd}",
  alpha: "\\p{L}\\p{Nl}",
  ascii: "\\x00-\\x7f",
  blank: "\\p{Zs}\\t",
  cntrl: "\\p{Cc}",
  digit: "\\p{Nd}",
  lower: "\\p{Ll}",
  punct: "\\p{P}",
  space: "\\s",
  upper: "\\p{Lu}",
  word: "\\p{L}\\p{Nl}\\p{Nd}\\p{Pc}",
  xdigit: "A-Fa-f0-9",
};

/**
 * What lies between a bracket and its partner, split at the outermost separators.
 * @param {string} text @param {number} start @param {string} brackets @param {string} separator
 */
function group(text, start, [open, close], separator) {
  const pieces = [];
  for (let index = start, depth = 0, from = start + 1; index < text.length; index++) {
    if (text[index] === open) depth++;
    else if (text[index] === close) depth--;
    if (depth === 0 || (depth === 1 && text[index] === separator)) {
      pieces.push(text.slice(from, index));
      from = index + 1;
    }
    if (depth === 0) return { pieces, end: index + 1 };
  }
  return undefined;
}

/** The members of `1..3` or `a..c`, if the text is such a range. @param {string} text */
function range(text) {
  const [, first, last] =
    /^(-?\d+)\.\.(-?\d+)$/.exec(text) ?? /^([a-z])\.\.([a-z])$/i.exec(text) ?? [];
  if (first === undefined) return undefined;
  const isNumeric = /\d/.test(first);
  const [from, to] = [first, last].map((end) => (isNumeric ? Number(end) : end.charCodeAt(0)));
  const width = /^0\d/.test(first) ? first.length : 0;
  const length = Math.min(Math.abs(to - from), MAX_ALTERNATIVES) + 1;
  const numbers = Array.from({ length }, (_, index) => from + index * Math.sign(to - from));
  return numbers.map((number) =>
    isNumeric ? `${number}`.padStart(width, "0") : String.fromCharCode(number),
  );
}

/** @param {string} pattern @param {string[]} found */
function expandBraces(pattern, found = []) {
  for (let start = pattern.indexOf("{"); start >= 0; start = pattern.indexOf("{", start + 1)) {
    const { pieces, end } = group(pattern, start, "{}", ",") ?? { pieces: [""], end: 0 };
    const choices = pieces.length > 1 ? pieces : range(pieces[0]);
    if (choices === undefined) continue;
    for (const choice of choices)
      expandBraces(pattern.slice(0, start) + choice + pattern.slice(end), found);
    return found;
  }
  if (found.push(pattern) > MAX_ALTERNATIVES) {
    throw codedRangeError(
      "ERR_OUT_OF_RANGE",
      `A glob pattern may have at most ${MAX_ALTERNATIVES} alternatives`,
    );
  }
  return found;
}

/** @param {string} character */
const literal = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;

/** @param {string} members */
function classSource(members) {
  return members.replace(/\[:(\w+):\]|(.)-(.)|./gsu, (member, name, from, to) => {
    if (name !== undefined) return NAMED_CLASSES[name] ?? "";
    if (from === undefined) return literal(member);
    return from <= to ? `${literal(from)}-${literal(to)}` : "";
  });
}

/** @param {string} text @returns {string} */
function toSource(text) {
  if (text === "") return "";
  const extended = /^[?*+@!]\(/.test(text) && group(text, 1, "()", "|");
  if (extended) {
    const choices = `(?:${extended.pieces.map(toSource).join("|")})`;
    const rest = toSource(text.slice(extended.end));
    if (text[0] === "!") return `(?!${choices}${rest}$).*${rest}`;
    return `${choices}${text[0] === "@" ? "" : text[0]}${rest}`;
  }
  const [token, not, members] = /^\[([!^]?)(\]?(?:\[:\w+:\]|[^\]])*)\]|^(?:\*(?!\())+|^./su.exec(
    text,
  );
  const rest = toSource(text.slice(token.length));
  if (members) return `[${not ? "^" : ""}${classSource(members)}]${rest}`;
  if (token[0] === "*") return `.*${rest}`;
  return (token === "?" ? "." : [...token].map(literal).join("")) + rest;
}

/** Only a pattern that spells the dot matches a hidden name. @param {string} text @returns {Part} */
function toPart(text) {
  if (text === "**") return ANY_DEPTH;
  if (!/[*?[]|[+@!]\(/.test(text)) return text;
  const maySeeHidden = /^(?:\.|\[\.\]|[?*+@]\((?:.*\|)?\.)/.test(text);
  return new RegExp(`^${maySeeHidden ? "" : "(?!\\.)"}${toSource(text)}$`, "su");
}

/** Each alternative's parts. One that starts or ends with a slash has an empty name there. @param {string} pattern */
export function parseGlob(pattern) {
  return expandBraces(pattern.replaceAll("\\", "/")).map((alternative) =>
    alternative.split(/\/+/).map(toPart),
  );
}

/** @param {Part} part @param {string} name */
export function matchesPart(part, name) {
  if (typeof part === "symbol") return name[0] !== ".";
  return typeof part === "string"
    ? part === name
    : name !== "" && name !== "." && name !== ".." && part.test(name);
}

/** @param {string} path @param {Part[][]} alternatives */
export function matchesParsed(path, alternatives, separator = "/") {
  const names = path.replaceAll(separator, "/").split(/\/+/);
  return alternatives.some((parts) => {
    // The numbers of parts that the names so far can have used up.
    let states = new Set([0]);
    for (const name of names) {
      for (const used of states) if (parts[used] === ANY_DEPTH) states.add(used + 1);
      const isComplete = states.has(parts.length);
      const fitting = [...states].filter(
        (used) => used < parts.length && matchesPart(parts[used], name),
      );
      states = new Set(
        fitting.flatMap((used) => (parts[used] === ANY_DEPTH ? [used, used + 1] : [used + 1])),
      );
      if (isComplete && name === "") states.add(parts.length);
    }
    return states.has(parts.length);
  });
}
