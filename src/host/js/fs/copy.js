// fs.cp, which copies trees: https://nodejs.org/api/fs.html#fscpsrc-dest-options-callback

import { codedTypeError, describeReceived } from "joke:errors";
import { builtin } from "joke:host";
import { isPromise } from "joke:types";
import { requireFunction, requireObject } from "../support/validate.js";
import {
  NO_OPTIONS,
  booleanOption,
  childPath,
  systemError,
  toPath,
  toSmallMode,
  toText,
} from "./arguments.js";
import {
  chmod,
  copyFile,
  lstat,
  mkdir,
  readdir,
  readlink,
  realpathNative,
  stat,
  symlink,
  unlink,
  utimes,
} from "./entries.js";
import { drive, settled, step } from "./forms.js";

/** @import { Path } from "./arguments.js" */
/** @import { Done, Steps } from "./forms.js" */

const { dirname, resolve, sep } = builtin("path");
const IF_PRESENT = { bigint: true, throwIfNoEntry: false };

/** Each refusal's summary, and the system's error that is most like it. @type {Record<string, [string, string, number]>} */
const REFUSALS = {
  ERR_FS_CP_DIR_TO_NON_DIR: ["Cannot overwrite non-directory with directory", "EISDIR", 21],
  ERR_FS_CP_NON_DIR_TO_DIR: ["Cannot overwrite directory with non-directory", "ENOTDIR", 20],
  ERR_FS_CP_EEXIST: ["Target already exists", "EEXIST", 17],
  ERR_FS_CP_EINVAL: ["Invalid src or dest", "EINVAL", 22],
  ERR_FS_CP_FIFO_PIPE: ["Cannot copy a FIFO pipe", "EINVAL", 22],
  ERR_FS_CP_SOCKET: ["Cannot copy a socket file", "EINVAL", 22],
  ERR_FS_CP_SYMLINK_TO_SUBDIRECTORY: [
    "Cannot overwrite symlink in subdirectory of self",
    "EINVAL",
    22,
  ],
  ERR_FS_EISDIR: ["Path is a directory", "EISDIR", 21],
};

/** @param {string} reason @param {string} message @param {Path} path */
function refusal(reason, message, path) {
  const [summary, code, errno] = REFUSALS[reason];
  return systemError(reason, summary, { message, path, syscall: "cp", errno, code });
}

/** @param {string} inner @param {string} outer */
function isWithin(inner, outer) {
  return inner === outer || inner.startsWith(outer.endsWith(sep) ? outer : outer + sep);
}

/** @param {Done} done @param {unknown} from @param {unknown} to @param {any} [options] */
export function cp(done, from, to, options = NO_OPTIONS) {
  const copier = new Copier(options, done === undefined);
  return drive(done, copier.copy(toPath(from, "src"), toPath(to, "dest"), true));
}

class Copier {
  /** @param {any} options @param {boolean} isBlocking */
  constructor(options, isBlocking) {
    requireObject(options, "options");
    this.isBlocking = isBlocking;
    this.dereference = booleanOption(options, "dereference");
    this.errorOnExist = booleanOption(options, "errorOnExist");
    this.force = booleanOption(options, "force", true);
    this.preserveTimestamps = booleanOption(options, "preserveTimestamps");
    this.recursive = booleanOption(options, "recursive");
    this.verbatimSymlinks = booleanOption(options, "verbatimSymlinks");
    this.mode = toSmallMode(options.mode);
    this.filter = options.filter;
    if (this.filter !== undefined) requireFunction(this.filter, "options.filter");
    if (this.dereference && this.verbatimSymlinks) {
      const message =
        'Option "dereference" cannot be used in combination with option "verbatimSymlinks"';
      throw codedTypeError("ERR_INCOMPATIBLE_OPTION_PAIR", message);
    }
  }

  /** @param {Path} from @param {Path} to @returns {Steps} */
  *isWanted(from, to) {
    const { filter } = this;
    if (filter === undefined) return true;
    const verdict = filter(toText(from), toText(to));
    if (!isPromise(verdict)) return verdict;
    if (!this.isBlocking) return yield settled(verdict);
    const message = `Expected boolean to be returned from the "filter" function but got ${describeReceived(verdict)}.`;
    throw codedTypeError("ERR_INVALID_RETURN_VALUE", message);
  }

  /** @param {Path} from @param {Path} to @returns {Steps} */
  *copy(from, to, isRoot = false) {
    if (!(yield* this.isWanted(from, to))) return;
    const describe = this.dereference ? stat : lstat;
    const source = yield step(describe, from, { bigint: true });
    const existing = yield step(describe, to, IF_PRESENT);
    if (existing?.ino === source.ino && existing.dev === source.dev) {
      throw refusal("ERR_FS_CP_EINVAL", "src and dest cannot be the same", to);
    }
    if (existing && source.isDirectory() !== existing.isDirectory()) {
      const reason = source.isDirectory() ? "ERR_FS_CP_DIR_TO_NON_DIR" : "ERR_FS_CP_NON_DIR_TO_DIR";
      const [old, fresh] = [existing, source].map((it) =>
        it.isDirectory() ? "directory" : "non-directory",
      );
      throw refusal(
        reason,
        `cannot overwrite ${old} ${toText(to)} with ${fresh} ${toText(from)}`,
        to,
      );
    }
    if (source.isFIFO())
      throw refusal("ERR_FS_CP_FIFO_PIPE", `cannot copy a FIFO pipe: ${toText(from)}`, to);
    if (source.isSocket())
      throw refusal("ERR_FS_CP_SOCKET", `cannot copy a socket file: ${toText(from)}`, to);
    if (isRoot && source.isDirectory()) yield* this.checkTree(from, to);
    if (isRoot) yield step(mkdir, dirname(toText(to)), { recursive: true });
    if (source.isDirectory()) yield* this.copyDirectory(from, to, source, existing);
    else if (source.isSymbolicLink()) yield* this.copyLink(from, to, existing);
    else yield* this.copyFile(from, to, source, existing);
  }

  /** @param {Path} from @param {Path} to @returns {Steps} */
  *checkTree(from, to) {
    let nearest = resolve(toText(to));
    while (!(yield step(stat, nearest, IF_PRESENT))) nearest = dirname(nearest);
    if (isWithin(yield step(realpathNative, nearest), yield step(realpathNative, from))) {
      throw refusal(
        "ERR_FS_CP_EINVAL",
        `cannot copy ${toText(from)} to a subdirectory of self ${toText(to)}`,
        to,
      );
    }
    if (!this.recursive)
      throw refusal("ERR_FS_EISDIR", `${toText(from)} is a directory (not copied)`, from);
  }

  /** Says whether to go on. @param {Path} to */
  mayReplace(to) {
    if (!this.force && this.errorOnExist)
      throw refusal("ERR_FS_CP_EEXIST", `${toText(to)} already exists`, to);
    return this.force;
  }

  /** @param {Path} from @param {Path} to @param {any} source @param {any} existing @returns {Steps} */
  *copyDirectory(from, to, source, existing) {
    if (existing) this.mayReplace(to);
    else yield step(mkdir, to);
    for (const bytes of yield step(readdir, from, "buffer")) {
      const text = bytes.toString();
      const name = text.includes("\uFFFD") ? bytes : text;
      yield* this.copy(childPath(from, name), childPath(to, name));
    }
    if (!existing) yield step(chmod, to, Number(source.mode));
  }

  /** @param {Path} from @param {Path} to @param {any} source @param {any} existing @returns {Steps} */
  *copyFile(from, to, source, existing) {
    if (existing && !this.mayReplace(to)) return;
    if (existing) yield step(unlink, to);
    yield step(copyFile, from, to, this.mode);
    if (this.preserveTimestamps) {
      // Copying has changed the time of access.
      const { atime, mtime } = yield step(stat, from);
      yield step(utimes, to, atime, mtime);
    }
  }

  /** @param {Path} from @param {Path} to @param {any} existing @returns {Steps} */
  *copyLink(from, to, existing) {
    let target = yield step(readlink, from);
    const resolved = resolve(dirname(toText(from)), target);
    if (!this.verbatimSymlinks) target = resolved;
    if (existing?.isSymbolicLink()) {
      const replaced = resolve(dirname(toText(to)), yield step(readlink, to));
      const isDirectory = (yield step(stat, from, IF_PRESENT))?.isDirectory();
      if (isDirectory && isWithin(replaced, resolved)) {
        throw refusal(
          "ERR_FS_CP_EINVAL",
          `cannot copy ${resolved} to a subdirectory of self ${replaced}`,
          to,
        );
      }
      if (isDirectory && isWithin(resolved, replaced)) {
        throw refusal(
          "ERR_FS_CP_SYMLINK_TO_SUBDIRECTORY",
          `cannot overwrite ${replaced} with ${resolved}`,
          to,
        );
      }
      if (!this.mayReplace(to)) return;
      yield step(unlink, to);
    }
    yield step(symlink, target, to);
  }
}
