// Operations on the entries of the file system. See forms.js for what `done` is.

import { invalidValue } from "joke:errors";
import * as system from "joke:files";
import { builtin } from "joke:host";
import {
  MAX_INT32,
  MAX_UINT32,
  requireInteger,
  requireObject,
  requireOneOf,
  toMode,
} from "../support/validate.js";
import {
  NO_OPTIONS,
  booleanOption,
  childPath,
  systemError,
  toDescriptor,
  toFlags,
  toOptions,
  toPath,
  toSeconds,
  toSmallMode,
} from "./arguments.js";
import { drive, reshaped, step } from "./forms.js";
import { Dirent, StatFs, toStats } from "./stats.js";

/** @import { Done, Steps } from "./forms.js" */

const { UV_DIRENT_DIR } = system.constants;

/** @param {unknown} options */
const nameEncoding = (options) => toOptions(options).encoding || "utf8";

/** @param {Done} done @param {unknown} path @param {unknown} [mode] */
export function access(done, path, mode) {
  return system.access(done, toPath(path), toSmallMode(mode));
}

/** @param {Done} done @param {unknown} path @param {unknown} [flags] @param {unknown} [mode] */
export function open(done, path, flags, mode) {
  return system.open(done, toPath(path), toFlags(flags), toMode(mode, 0o666));
}

/** @param {Done} done @param {unknown} path @param {any} [options] */
export function stat(done, path, options) {
  return reshaped(
    done,
    toStats,
    system.stat,
    toPath(path),
    options?.bigint,
    options?.throwIfNoEntry === false,
  );
}

/** @param {Done} done @param {unknown} path @param {any} [options] */
export function lstat(done, path, options) {
  return reshaped(
    done,
    toStats,
    system.lstat,
    toPath(path),
    options?.bigint,
    options?.throwIfNoEntry === false,
  );
}

/** @param {Done} done @param {unknown} fd @param {any} [options] */
export function fstat(done, fd, options) {
  return reshaped(done, toStats, system.fstat, toDescriptor(fd), options?.bigint);
}

/** @param {Done} done @param {unknown} path @param {any} [options] */
export function statfs(done, path, options) {
  return reshaped(
    done,
    (values) => new StatFs(values),
    system.statfs,
    toPath(path),
    options?.bigint,
  );
}

/** @param {Done} done @param {unknown} path @param {unknown} mode */
export function chmod(done, path, mode) {
  return system.chmod(done, toPath(path), toMode(mode));
}

/** @param {Done} done @param {unknown} fd @param {unknown} mode */
export function fchmod(done, fd, mode) {
  mode = toMode(mode);
  return system.fchmod(done, toDescriptor(fd), mode);
}

/** @param {unknown} uid @param {unknown} gid */
function requireOwners(uid, gid) {
  requireInteger(uid, "uid", -1, MAX_UINT32);
  requireInteger(gid, "gid", -1, MAX_UINT32);
}

/** @param {Done} done @param {unknown} path @param {unknown} uid @param {unknown} gid */
export function chown(done, path, uid, gid) {
  path = toPath(path);
  requireOwners(uid, gid);
  return system.chown(done, path, uid, gid);
}

/** @param {Done} done @param {unknown} path @param {unknown} uid @param {unknown} gid */
export function lchown(done, path, uid, gid) {
  path = toPath(path);
  requireOwners(uid, gid);
  return system.lchown(done, path, uid, gid);
}

/** @param {Done} done @param {unknown} fd @param {unknown} uid @param {unknown} gid */
export function fchown(done, fd, uid, gid) {
  toDescriptor(fd);
  requireOwners(uid, gid);
  return system.fchown(done, fd, uid, gid);
}

/** @param {Done} done @param {unknown} path @param {unknown} atime @param {unknown} mtime */
export function utimes(done, path, atime, mtime) {
  return system.utimes(done, toPath(path), toSeconds(atime), toSeconds(mtime));
}

/** @param {Done} done @param {unknown} path @param {unknown} atime @param {unknown} mtime */
export function lutimes(done, path, atime, mtime) {
  return system.lutimes(done, toPath(path), toSeconds(atime), toSeconds(mtime));
}

/** @param {Done} done @param {unknown} fd @param {unknown} atime @param {unknown} mtime */
export function futimes(done, fd, atime, mtime) {
  return system.futimes(
    done,
    toDescriptor(fd),
    toSeconds(atime, "atime"),
    toSeconds(mtime, "mtime"),
  );
}

/** @param {any} length */
function toLength(length = 0) {
  requireInteger(length, "len");
  return Math.max(length, 0);
}

/** @param {Done} done @param {unknown} path @param {unknown} [length] */
export function truncate(done, path, length) {
  return system.truncate(done, toPath(path), toLength(length));
}

/** @param {Done} done @param {unknown} fd @param {unknown} [length] */
export function ftruncate(done, fd, length) {
  return system.ftruncate(done, toDescriptor(fd), toLength(length));
}

/** @param {Done} done @param {unknown} fd */
export function fsync(done, fd) {
  return system.fsync(done, toDescriptor(fd));
}

/** @param {Done} done @param {unknown} fd */
export function fdatasync(done, fd) {
  return system.fdatasync(done, toDescriptor(fd));
}

/** @param {Done} done @param {unknown} from @param {unknown} to */
export function rename(done, from, to) {
  return system.rename(done, toPath(from, "oldPath"), toPath(to, "newPath"));
}

/** @param {Done} done @param {unknown} from @param {unknown} to */
export function link(done, from, to) {
  return system.link(done, toPath(from, "existingPath"), toPath(to, "newPath"));
}

/** The type matters only on Windows. @param {Done} done @param {unknown} target @param {unknown} path @param {unknown} [type] */
export function symlink(done, target, path, type) {
  requireOneOf(type, "type", ["dir", "file", "junction", null, undefined]);
  return system.symlink(done, toPath(target, "target"), toPath(path), type);
}

/** @param {Done} done @param {unknown} from @param {unknown} to @param {unknown} [mode] */
export function copyFile(done, from, to, mode) {
  return system.copyFile(done, toPath(from, "src"), toPath(to, "dest"), toSmallMode(mode));
}

/** @param {Done} done @param {unknown} path @param {unknown} [options] */
export function readlink(done, path, options) {
  const encoding = nameEncoding(options);
  return system.readlink(done, toPath(path), encoding);
}

/** This takes `link/..` by its spelling, unlike the system. @param {Done} done @param {any} path @param {unknown} [options] */
export function realpath(done, path, options) {
  const encoding = nameEncoding(options);
  path = toPath(path);
  if (typeof path === "string" && (path === "" || path.includes("..") || path.endsWith("/"))) {
    path = builtin("path").resolve(path);
  }
  return system.realpath(done, path, encoding, false);
}

/** @param {Done} done @param {unknown} path @param {unknown} [options] */
export function realpathNative(done, path, options) {
  const encoding = nameEncoding(options);
  return system.realpath(done, toPath(path), encoding, true);
}

/** @param {Done} done @param {unknown} path */
export function unlink(done, path) {
  return system.unlink(done, toPath(path));
}

/** @param {Done} done @param {unknown} path @param {any} [options] */
export function mkdir(done, path, options) {
  if (typeof options !== "object" || options === null) options = { mode: options };
  return system.mkdir(
    done,
    toPath(path),
    toMode(options.mode, 0o777),
    booleanOption(options, "recursive"),
  );
}

/** @param {Done} done @param {unknown} prefix @param {unknown} [options] */
export function mkdtemp(done, prefix, options) {
  const encoding = nameEncoding(options);
  return system.mkdtemp(done, toPath(prefix, "prefix"), encoding);
}

/** @param {Done} done @param {unknown} path @param {any} [options] */
export function rmdir(done, path, options = NO_OPTIONS) {
  path = toPath(path);
  requireObject(options, "options");
  if (options.recursive !== undefined) {
    throw invalidValue("options.recursive", "is no longer supported", options.recursive);
  }
  return system.rmdir(done, path);
}

/** @param {Done} done @param {any} path @param {any} [options] */
export function rm(done, path, options = NO_OPTIONS) {
  path = toPath(path);
  requireObject(options, "options");
  const { maxRetries = 0, retryDelay = 100 } = options;
  const recursive = booleanOption(options, "recursive");
  const force = booleanOption(options, "force");
  requireInteger(retryDelay, "options.retryDelay", 0, MAX_INT32);
  requireInteger(maxRetries, "options.maxRetries", 0, MAX_UINT32);
  const check = (/** @type {boolean} */ isGone) => {
    if (isGone) return;
    const info = { code: "EISDIR", errno: 21, message: "is a directory", syscall: "rm", path };
    throw systemError("ERR_FS_EISDIR", "Path is a directory", info);
  };
  return reshaped(done, check, system.rm, path, recursive, force, maxRetries, retryDelay);
}

/** @param {Done} done @param {any} path @param {unknown} [given] */
export function readdir(done, path, given) {
  const options = toOptions(given);
  const encoding = options.encoding || "utf8";
  const { withFileTypes } = options;
  path = toPath(path);
  if (options.recursive !== null && booleanOption(options, "recursive")) {
    return drive(done, listTree(path, encoding, withFileTypes));
  }
  /** @param {[string[], number[]]} listing */
  const reshape = ([names, kinds]) =>
    withFileTypes ? names.map((name, index) => new Dirent(name, kinds[index], path)) : names;
  return reshaped(done, reshape, system.readdir, path, encoding, withFileTypes);
}

/** Breadth first. @param {any} root @param {string} encoding @param {unknown} withFileTypes @returns {Steps} */
function* listTree(root, encoding, withFileTypes) {
  const { join } = builtin("path");
  const isPlain = encoding === "utf8" && typeof root === "string";
  /** @param {any} name */
  const encode = (name) => (isPlain || encoding === "buffer" ? name : name.toString(encoding));
  const found = [];
  /** @type {any[]} */
  const folders = [undefined];
  for (let next = 0; next < folders.length; next++) {
    const relative = folders[next];
    const folder = relative === undefined ? root : (isPlain ? join : childPath)(root, relative);
    const [names, kinds] = yield step(system.readdir, folder, isPlain ? "utf8" : "buffer", true);
    for (let index = 0; index < names.length; index++) {
      const path = relative === undefined ? names[index] : childPath(relative, names[index]);
      found.push(
        withFileTypes ? new Dirent(encode(names[index]), kinds[index], folder) : encode(path),
      );
      if (kinds[index] === UV_DIRENT_DIR) folders.push(path);
    }
  }
  return found;
}
