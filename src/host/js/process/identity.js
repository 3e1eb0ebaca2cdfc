// Who the process is and where it is, which all its threads share.

import { codedError, codedTypeError, invalidType, invalidValue } from "joke:errors";
import * as system from "joke:system";
import { isMainThread } from "joke:threads";
import { notSupported } from "../support/errors.js";
import {
  MAX_UINT32,
  requireArray,
  requireInteger,
  requireObject,
  requireString,
  toMode,
} from "../support/validate.js";

export const { getuid, geteuid, getgid, getegid } = system;
export const ppid = system.parentId();

/** @param {string} what */
export function requireMainThread(what) {
  if (!isMainThread())
    throw codedTypeError("ERR_WORKER_UNSUPPORTED_OPERATION", `${what} is not supported in workers`);
}

export const abort = () => {
  requireMainThread("process.abort()");
  system.abort();
};

/** @param {string} directory */
export function chdir(directory) {
  requireMainThread("process.chdir()");
  requireString(directory, "directory");
  system.chdir(directory);
}

/** @param {any} [mask] */
export function umask(mask) {
  if (mask === undefined) return system.umask(undefined);
  requireMainThread("Setting process.umask()");
  return system.umask(toMode(mask, undefined, "mask") & 0o777);
}

export function getgroups() {
  const groups = system.getgroups();
  return groups.includes(getegid()) ? groups : [...groups, getegid()];
}

/** @param {any} id @param {"User" | "Group"} kind */
function toId(id, kind, name = "id") {
  if (typeof id === "number") {
    requireInteger(id, name, 0, MAX_UINT32);
    return id;
  }
  if (typeof id !== "string") throw invalidType(name, "one of type number or string", id);
  const found = kind === "User" ? system.userNamed(id) : system.groupNamed(id);
  if (found === undefined)
    throw codedError("ERR_UNKNOWN_CREDENTIAL", `${kind} identifier does not exist: ${id}`);
  return found;
}

/** @param {"setuid" | "seteuid" | "setgid" | "setegid"} name @param {"User" | "Group"} kind */
function setter(name, kind) {
  return (/** @type {unknown} */ id) => {
    requireMainThread(`process.${name}()`);
    system[name](toId(id, kind));
  };
}

export const setuid = setter("setuid", "User");
export const seteuid = setter("seteuid", "User");
export const setgid = setter("setgid", "Group");
export const setegid = setter("setegid", "Group");

/** @param {unknown[]} groups */
export function setgroups(groups) {
  requireMainThread("process.setgroups()");
  requireArray(groups, "groups");
  system.setgroups(...groups.map((group, index) => toId(group, "Group", `groups[${index}]`)));
}

export function initgroups() {
  throw notSupported("process.initgroups");
}

/** @param {string} file @param {string[]} [argv] @param {Record<string, string>} [env] */
export function execve(file, argv = [], env = process.env) {
  requireMainThread("process.execve()");
  requireString(file, "execPath");
  requireArray(argv, "args");
  /** @param {unknown} text */
  const isText = (text) => typeof text === "string" && !text.includes("\0");
  argv.forEach((argument, index) => {
    if (!isText(argument))
      throw invalidValue(`args[${index}]`, "must be a string without null bytes", argument);
  });
  requireObject(env, "env");
  const environment = Object.entries(env).flat();
  if (!environment.every(isText)) {
    throw invalidValue(
      "env",
      "must be an object with string keys and values without null bytes",
      env,
    );
  }
  system.execve({
    __proto__: null,
    file: file.includes("/") ? file : `./${file}`,
    argv,
    environment,
  });
}
