// node:path with Windows' rules: https://nodejs.org/api/path.html#windows-vs-posix
//
// Past its root, a path follows the same rules as on POSIX, so those are borrowed.

import { builtin, load } from "joke:host";
import { requireObject, requireString } from "./support/validate.js";

const posix = builtin("path/posix");
const { normalize: normalizePosix, basename: basenamePosix, extname: extnamePosix } = posix;

/** A device namespace, a server and its share, or a drive. */
const DEVICE = /^(?:\/\/[.?](?=\/+[^/])|\/\/[^/]+\/+[^/]+|[a-z]:)/i;
const RESERVED_NAME = /^(?:con|prn|aux|nul|(?:com|lpt)[1-9¹²³]):/i;

/** @param {string} path */
const forwards = (path) => path.replaceAll("\\", "/");
/** @param {string} path */
const backwards = (path) => path.replaceAll("/", "\\");

/** Takes a path apart, with forward slashes. @param {string} given */
function split(given, name = "path") {
  requireString(given, name);
  const path = forwards(given);
  const written = DEVICE.exec(path)?.[0] ?? "";
  const rest = path.slice(written.length);
  const isShare = written[0] === "/";
  return {
    device: isShare ? `/${written.replace(/\/+/g, "/")}` : written,
    rest,
    isAbsolute: isShare || rest[0] === "/",
  };
}

/** The length of the root as it was written, its last separator included. @param {string} path */
function rootLength(path) {
  requireString(path, "path");
  return /^(?:\/\/[^/]+\/+[^/]+\/?|[a-z]:\/?|\/)?/i.exec(forwards(path))[0].length;
}

/** @param {string} path */
function normalize(path) {
  const { device, rest, isAbsolute } = split(path);
  const tail = normalizePosix((isAbsolute ? "/" : "") + rest);
  // What was relative must not come out as a drive or a device.
  const looksRooted =
    !isAbsolute &&
    device === "" &&
    (/^[a-z]:/i.test(tail) || /:(?:\/|$)/.test(rest) || RESERVED_NAME.test(rest));
  return backwards((looksRooted ? "./" : device) + tail);
}

/** @param {string[]} paths */
function resolve(...paths) {
  let device = "";
  let tail = "";
  let isAbsolute = false;
  const directory = process ? process.cwd() : "/";
  for (let index = paths.length - 1; index >= -1 && !(device && isAbsolute); index--) {
    const part = split(index < 0 ? directory : paths[index], `paths[${index}]`);
    if (device && part.device && part.device.toLowerCase() !== device.toLowerCase()) continue;
    device ||= part.device;
    if (isAbsolute) continue;
    tail = `${part.rest}/${tail}`;
    isAbsolute = part.isAbsolute;
  }
  return backwards(device + normalizePosix(`/${tail}`).replace(/(?<=.)\/$/, ""));
}

/** @param {string[]} paths */
function join(...paths) {
  for (const path of paths) requireString(path, "path");
  const parts = paths.filter((path) => path !== "").map(forwards);
  const joined = parts.join("/");
  // Only a first part that starts like a share makes one.
  return normalize(/^\/\/[^/]/.test(parts[0] ?? "") ? joined : joined.replace(/^\/+/, "/"));
}

/** @param {string} from @param {string} to */
function relative(from, to) {
  requireString(from, "from");
  requireString(to, "to");
  const target = resolve(to);
  const [start, end] = [resolve(from), target].map((path) => path.split("\\").filter(Boolean));
  let shared = 0;
  while (shared < start.length && start[shared].toLowerCase() === end[shared]?.toLowerCase())
    shared++;
  if (shared === 0 && start.length > 0 && split(target).device !== "") return target;
  return [...start.slice(shared).fill(".."), ...end.slice(shared)].join("\\");
}

/** @param {string} path */
function parse(path) {
  const length = rootLength(path);
  const root = path.slice(0, length);
  const rest = forwards(path.slice(root.length)).replace(/(?<!\/)\/+$/, "");
  const base = basenamePosix(rest);
  const ext = extnamePosix(base);
  const dir = path.slice(0, root.length + Math.max(rest.lastIndexOf("/"), 0));
  return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
}

/** @param {{ root?: string, dir?: string, base?: string, name?: string, ext?: string }} parts */
function format(parts) {
  requireObject(parts, "pathObject");
  const { root, dir, base, name, ext } = parts;
  const last = posix.format({ base, name, ext });
  return !dir || dir === root ? (root || "") + last : `${dir}\\${last}`;
}

/** @param {string} path */
function withoutDrive(path) {
  requireString(path, "path");
  return forwards(path).replace(/^[a-z]:/i, "");
}

/** @param {any} path */
function toNamespacedPath(path) {
  if (typeof path !== "string" || path === "") return path;
  const resolved = resolve(path);
  if (/^\\\\[^?.]/.test(resolved)) return `\\\\?\\UNC\\${resolved.slice(2)}`;
  return /^[a-z]:\\/i.test(resolved) ? `\\\\?\\${resolved}` : resolved;
}

/** @param {string} path @param {string} pattern */
export function matchesGlob(path, pattern) {
  requireString(path, "path");
  requireString(pattern, "pattern");
  const { matchesParsed, parseGlob } = load("support/glob.js");
  return matchesParsed(path, parseGlob(forwards(pattern)));
}

export const win32 = {
  resolve,
  normalize,
  isAbsolute: (/** @type {string} */ path) => split(path).isAbsolute,
  join,
  relative,
  toNamespacedPath,
  dirname: (/** @type {string} */ path) => parse(path).dir || ".",
  basename: (/** @type {string} */ path, /** @type {string} */ suffix) =>
    basenamePosix(withoutDrive(path), suffix),
  extname: (/** @type {string} */ path) => extnamePosix(withoutDrive(path)),
  format,
  parse,
  matchesGlob: (/** @type {string} */ path, /** @type {string} */ pattern) =>
    matchesGlob(typeof path === "string" ? forwards(path) : path, pattern),
  sep: "\\",
  delimiter: ";",
  posix,
  _makeLong: toNamespacedPath,
};
win32.win32 = win32;
export default win32;
