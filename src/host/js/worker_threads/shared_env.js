// `SHARE_ENV`: threads that share `process.env` tell one another of each change.

import { proxyParts } from "joke:engine";
import * as ports from "joke:ports";
import { threadId } from "joke:threads";
import { pack, unpack } from "./cloning.js";

/** The name that the threads who share with this one broadcast under. @type {string | undefined} */
let group;
const [variables, traps] = proxyParts(process.env);
const { defineProperty, deleteProperty } = Object.getPrototypeOf(traps);

/** @param {object} end */
function catchUp(end) {
  for (let message; (message = ports.receive(end, false));) {
    const [name, value] = unpack(message).data;
    if (value === undefined) deleteProperty(variables, name);
    else defineProperty(variables, name, { value });
  }
}

/** Has this thread's variables follow a group's. @param {string} name @param {object} end */
export function join(name, end) {
  group = name;
  for (const trap of ["get", "has", "ownKeys", "getOwnPropertyDescriptor"]) {
    traps[trap] = (/** @type {unknown[]} */ ...values) => {
      catchUp(end);
      return Reflect[trap](...values);
    };
  }
  for (const [trap, change] of Object.entries({ defineProperty, deleteProperty })) {
    traps[trap] = (/** @type {any[]} */ ...[target, key, descriptor]) => {
      catchUp(end);
      const isDone = change(target, key, descriptor);
      if (typeof key === "string") ports.post(end, pack([key, variables[key]], []));
      return isDone;
    };
  }
}

/** What a new worker needs to join: it hears of every change from now on. @returns {[string, object]} */
export function invite() {
  const name = group ?? `\0environment ${threadId()}`;
  if (group === undefined) join(name, ports.joinBroadcast(name));
  return [name, ports.joinBroadcast(name)];
}
