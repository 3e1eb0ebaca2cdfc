// node:fs/promises: https://nodejs.org/api/fs.html#promises-api

import { constants } from "joke:files";
import { builtin } from "joke:host";
import { notImplemented } from "../support/errors.js";
import { toOptions, toPath, toText, wantsFlush } from "./arguments.js";
import * as contents from "./contents.js";
import * as entries from "./entries.js";
import { promised, withPromise } from "./forms.js";
import { FileHandle, isChunks } from "./handle.js";
import { deferred } from "./index.js";

/** @param {unknown} path @param {unknown} [flags] @param {unknown} [mode] */
async function open(path, flags, mode) {
  return new FileHandle(await promised(entries.open, path, flags, mode));
}

/** @param {unknown} file @param {unknown} data @param {unknown} given @param {string} defaultFlag */
async function write(file, data, given, defaultFlag) {
  if (file instanceof FileHandle) return file.writeFile(data, given);
  if (!isChunks(data)) return promised(contents.writeFile, toPath(file), data, given, defaultFlag);
  const options = toOptions(given);
  wantsFlush(options);
  // This only reports the abort, and touches no file.
  if (options.signal?.aborted) return promised(contents.writeFile, toPath(file), "", options);
  const handle = await open(file, options.flag || defaultFlag, options.mode);
  try {
    return await handle.writeFile(data, options);
  } finally {
    await handle.close();
  }
}

/** @type {Record<string, any>} */
const promises = {
  open,
  constants,
  realpath: withPromise(entries.realpathNative),
  cp: withPromise(deferred("fs/copy.js", "cp")),
  opendir: withPromise(deferred("fs/directory.js", "opendir")),
  glob: deferred("fs/glob.js", "iterateGlob"),
  watch: deferred("fs/watch.js", "iterateChanges"),

  async readFile(/** @type {unknown} */ file, /** @type {unknown} */ options) {
    return file instanceof FileHandle
      ? file.readFile(options)
      : promised(contents.readFile, toPath(file), options);
  },

  writeFile: (/** @type {any[]} */ ...[file, data, options]) => write(file, data, options, "w"),
  appendFile: (/** @type {any[]} */ ...[file, data, options]) => write(file, data, options, "a"),

  async lchmod() {
    throw notImplemented("lchmod()");
  },

  async mkdtempDisposable(/** @type {unknown} */ prefix, /** @type {unknown} */ options) {
    const { resolve } = builtin("path");
    const folder = resolve();
    const path = await promised(entries.mkdtemp, prefix, options);
    const remove = () =>
      promised(entries.rm, resolve(folder, toText(path)), { recursive: true, force: true });
    return { __proto__: null, path, remove, [Symbol.asyncDispose]: remove };
  },
};

const ON_PATHS = `access chmod chown copyFile lchown link lstat lutimes mkdir mkdtemp readdir readlink rename rm rmdir
  stat statfs symlink truncate unlink utimes`;
for (const name of ON_PATHS.split(/\s+/)) promises[name] = withPromise(entries[name]);

export default promises;
