// node:fs: https://nodejs.org/api/fs.html

import * as system from "joke:files";
import { builtin, load, nextTick } from "joke:host";
import { PROMISIFY, defineHidden, defineLazily } from "../support/classes.js";
import { requireFunction, requireObject, requireString } from "../support/validate.js";
import { toDescriptor, toPath, toSeconds, toText } from "./arguments.js";
import * as contents from "./contents.js";
import * as entries from "./entries.js";
import { blocking, named, promised, withCallback } from "./forms.js";
import { Dirent, Stats } from "./stats.js";

/** @type {Record<string, any>} */
const fs = {
  close(/** @type {unknown} */ fd, callback = throwIfFailed) {
    toDescriptor(fd);
    requireFunction(callback, "cb");
    system.close(callback, fd);
  },

  closeSync(/** @type {unknown} */ fd) {
    system.close(undefined, toDescriptor(fd));
  },

  exists(/** @type {unknown} */ path, /** @type {(exists: boolean) => void} */ callback) {
    requireFunction(callback, "cb");
    try {
      entries.access((error) => callback(!error), path);
    } catch {
      nextTick(callback, false);
    }
  },

  existsSync(/** @type {unknown} */ path) {
    try {
      return system.exists(toPath(path));
    } catch {
      return false;
    }
  },

  mkdtempDisposableSync(/** @type {unknown} */ prefix, /** @type {unknown} */ options) {
    const path = entries.mkdtemp(undefined, prefix, options);
    const fixed = builtin("path").resolve(toText(path));
    const remove = () => entries.rm(undefined, fixed, { recursive: true, force: true });
    return { __proto__: null, path, remove, [Symbol.dispose]: remove };
  },

  async openAsBlob(/** @type {unknown} */ path, options = {}) {
    requireObject(options, "options");
    const { type = "" } = /** @type {{ type?: string }} */ (options);
    requireString(type, "options.type");
    return new Blob([await promised(contents.readFile, toPath(path))], { type });
  },

  // Not methods, since scripts call them with `new` too.
  createReadStream: function (/** @type {unknown} */ path, /** @type {unknown} */ options) {
    return new fs.ReadStream(path, options);
  },
  createWriteStream: function (/** @type {unknown} */ path, /** @type {unknown} */ options) {
    return new fs.WriteStream(path, options);
  },

  Dirent,
  Stats,
  constants: system.constants,
  _toUnixTimestamp: toSeconds,
};

/** @param {unknown} error */
function throwIfFailed(error) {
  if (error) throw error;
}

/** An export of a file that is not compiled until this is called. @param {string} file @param {string} name */
export function deferred(file, name) {
  return named(name, function (/** @type {any[]} */ ...values) {
    return load(file)[name](...values);
  });
}

const { realpathNative, ...plain } = entries;
const operations = {
  ...plain,
  ...contents,
  cp: deferred("fs/copy.js", "cp"),
  glob: deferred("fs/glob.js", "glob"),
  opendir: deferred("fs/directory.js", "opendir"),
};
for (const name of Object.keys(operations)) {
  fs[name] = withCallback(operations[name]);
  fs[`${name}Sync`] = blocking(operations[name]);
}
fs.realpath.native = withCallback(realpathNative);
fs.realpathSync.native = blocking(realpathNative);
fs.lchmod = fs.lchmodSync = undefined;
fs.watch = deferred("fs/watch.js", "watch");
fs.watchFile = deferred("fs/polling.js", "watchFile");
fs.unwatchFile = deferred("fs/polling.js", "unwatchFile");

/** @param {string} name @param {string} countKey @param {string} dataKey */
function promisifyAsPair(name, countKey, dataKey) {
  const action = fs[name];
  const promisified = (/** @type {any[]} */ ...values) =>
    new Promise((resolve, reject) => {
      /** @type {import("./forms.js").Callback} */
      const finish = (error, count, data) =>
        error ? reject(error) : resolve({ [countKey]: count, [dataKey]: data });
      action(...values, finish);
    });
  defineHidden(action, PROMISIFY, named(name, promisified));
}

promisifyAsPair("read", "bytesRead", "buffer");
promisifyAsPair("readv", "bytesRead", "buffers");
promisifyAsPair("write", "bytesWritten", "buffer");
promisifyAsPair("writev", "bytesWritten", "buffers");
defineHidden(fs.exists, PROMISIFY, function exists(/** @type {unknown} */ path) {
  return new Promise((resolve) => fs.exists(path, resolve));
});

defineLazily(fs, "promises", () => load("fs/promises.js").default);
defineLazily(fs, "Dir", () => load("fs/directory.js").Dir);
for (const name of ["ReadStream", "WriteStream"]) {
  defineLazily(fs, name, () => load("fs/streams.js")[name]);
  defineLazily(fs, `File${name}`, () => load("fs/streams.js")[name]);
}

export default fs;
