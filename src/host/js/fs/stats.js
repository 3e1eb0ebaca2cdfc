// Stats, StatFs and Dirent, which describe files.

import { constants } from "joke:files";

const { S_IFMT, S_IFREG, S_IFDIR, S_IFLNK, S_IFIFO, S_IFSOCK, S_IFCHR, S_IFBLK } = constants;
/** The format bits for each of the `UV_DIRENT` constants. */
const FORMATS = [0, S_IFREG, S_IFDIR, S_IFLNK, S_IFIFO, S_IFSOCK, S_IFCHR, S_IFBLK];
const KIND = Symbol("type");

/** @param {any} described */
function formatOf(described) {
  return described[KIND] === undefined ? Number(described.mode) & S_IFMT : FORMATS[described[KIND]];
}

class Described {
  isFile() {
    return formatOf(this) === S_IFREG;
  }

  isDirectory() {
    return formatOf(this) === S_IFDIR;
  }

  isSymbolicLink() {
    return formatOf(this) === S_IFLNK;
  }

  isFIFO() {
    return formatOf(this) === S_IFIFO;
  }

  isSocket() {
    return formatOf(this) === S_IFSOCK;
  }

  isCharacterDevice() {
    return formatOf(this) === S_IFCHR;
  }

  isBlockDevice() {
    return formatOf(this) === S_IFBLK;
  }
}

export class Dirent extends Described {
  /** @param {string | Uint8Array} name @param {number} kind @param {string | Uint8Array} parentPath */
  constructor(name, kind, parentPath) {
    super();
    this.name = name;
    this.parentPath = parentPath;
    this[KIND] = kind;
  }
}

/** @param {string} name @param {Stats} stats @param {string} parentPath */
export function direntFromStats(name, stats, parentPath) {
  return new Dirent(name, FORMATS.indexOf(formatOf(stats)), parentPath);
}

class StatsBase extends Described {
  /** @param {any[]} values */
  constructor(values) {
    super();
    this.dev = values[0];
    this.mode = values[1];
    this.nlink = values[2];
    this.uid = values[3];
    this.gid = values[4];
    this.rdev = values[5];
    this.blksize = values[6];
    this.ino = values[7];
    this.size = values[8];
    this.blocks = values[9];
  }
}

const TIMES = ["atime", "mtime", "ctime", "birthtime"];

for (const name of TIMES) {
  /** @param {object} stats @param {unknown} value */
  const settle = (stats, value) => {
    Reflect.defineProperty(stats, name, {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
    return value;
  };
  Reflect.defineProperty(StatsBase.prototype, name, {
    enumerable: true,
    configurable: true,
    get() {
      return settle(this, new Date(Math.round(Number(this[`${name}Ms`]))));
    },
    set(value) {
      settle(this, value);
    },
  });
}

export class Stats extends StatsBase {
  /** @param {any} [values] Each time is two of these: seconds, then nanoseconds. */
  constructor(values = []) {
    super(values);
    this.atimeMs = values[10] * 1e3 + values[11] / 1e6;
    this.mtimeMs = values[12] * 1e3 + values[13] / 1e6;
    this.ctimeMs = values[14] * 1e3 + values[15] / 1e6;
    this.birthtimeMs = values[16] * 1e3 + values[17] / 1e6;
  }
}

class BigIntStats extends StatsBase {
  /** @param {bigint[]} values */
  constructor(values) {
    super(values);
    const times = TIMES.map(
      (_, index) => values[10 + 2 * index] * 1_000_000_000n + values[11 + 2 * index],
    );
    TIMES.forEach((name, index) => (this[`${name}Ms`] = times[index] / 1_000_000n));
    TIMES.forEach((name, index) => (this[`${name}Ns`] = times[index]));
  }
}

/** @param {any[] | undefined} values */
export function toStats(values) {
  if (values === undefined) return undefined;
  return typeof values[0] === "bigint" ? new BigIntStats(values) : new Stats(values);
}

/** What stands for a file that does not exist. @param {boolean} bigint */
export function emptyStats(bigint) {
  return toStats(new Array(18).fill(bigint ? 0n : 0));
}

export class StatFs {
  /** @param {any[]} values */
  constructor(values) {
    const keys = ["type", "bsize", "frsize", "blocks", "bfree", "bavail", "files", "ffree"];
    keys.forEach((key, index) => (this[key] = values[index]));
  }
}
