// The names and words for the system's errors, which Node numbers below zero.

import { load } from "joke:host";
import { requireInteger } from "../support/validate.js";

/** @returns {Map<number, [name: string, message: string]>} */
export function getSystemErrorMap() {
  return new Map(load("joke:system").listErrors());
}

/** @param {number} number @param {number} part */
function lookUp(number, part) {
  requireInteger(number, "err", Number.MIN_SAFE_INTEGER, -1);
  return getSystemErrorMap().get(number)?.[part] ?? `Unknown system error ${number}`;
}

export const getSystemErrorName = (/** @type {number} */ number) => lookUp(number, 0);
export const getSystemErrorMessage = (/** @type {number} */ number) => lookUp(number, 1);
