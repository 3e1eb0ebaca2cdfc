// What works of node:net without a network: checking addresses, and the defaults that can be set.

import { MAX_INT32, requireBoolean, requireInteger } from "../support/validate.js";

const OCTET = /^(?:0|[1-9]\d{0,2})$/;
const SHORTEST_ATTEMPT = 10;
let autoSelectFamily = true;
let attemptTimeout = 500;

/** @param {unknown} address */
function isIPv4(address) {
  const octets = `${address}`.split(".");
  return octets.length === 4 && octets.every((octet) => OCTET.test(octet) && Number(octet) < 256);
}

/** @param {unknown} given */
function isIPv6(given) {
  const address = /^([\da-f:.]+)(?:%[\w.:-]+)?$/i.exec(`${given}`)?.[1];
  return address !== undefined && URL.canParse(`http://[${address}]`);
}

export default {
  isIP: (/** @type {unknown} */ address) => (isIPv4(address) ? 4 : isIPv6(address) ? 6 : 0),
  isIPv4,
  isIPv6,
  getDefaultAutoSelectFamily: () => autoSelectFamily,
  /** @param {boolean} value */
  setDefaultAutoSelectFamily(value) {
    requireBoolean(value, "value");
    autoSelectFamily = value;
  },
  getDefaultAutoSelectFamilyAttemptTimeout: () => attemptTimeout,
  /** @param {number} value */
  setDefaultAutoSelectFamilyAttemptTimeout(value) {
    requireInteger(value, "value", 1, MAX_INT32);
    attemptTimeout = Math.max(value, SHORTEST_ATTEMPT);
  },
};
