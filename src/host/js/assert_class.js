// `assert.Assert`, a set of assertions with options: https://nodejs.org/api/assert.html#class-assertassert

import { builtin } from "joke:host";
import { requireOneOf } from "./support/validate.js";

const assert = builtin("assert");
const STRICT_FORMS = {
  equal: "strictEqual",
  notEqual: "notStrictEqual",
  deepEqual: "deepStrictEqual",
  notDeepEqual: "notDeepStrictEqual",
};
/** Taken out of their instance, the methods have the default options. @type {WeakMap<object, { diff: string, skipPrototype: boolean }>} */
const optionsOf = new WeakMap();

export class Assert {
  /** @param {{ diff?: "simple" | "full", strict?: boolean, skipPrototype?: boolean }} options */
  constructor({ diff = "simple", strict = true, skipPrototype = false } = {}) {
    requireOneOf(diff, "options.diff", ["simple", "full"]);
    optionsOf.set(this, { diff, skipPrototype });
    this.AssertionError = assert.AssertionError;
    for (const [name, form] of strict ? Object.entries(STRICT_FORMS) : []) this[name] = this[form];
  }
}

/** @param {string} name @param {Function} check */
function withOptions(name, check) {
  /** @this {object} @param {unknown[]} values */
  return function (...values) {
    const { diff = "simple", skipPrototype = false } = optionsOf.get(this) ?? {};
    try {
      if (
        skipPrototype &&
        name.endsWith("eepStrictEqual") &&
        builtin("util").isDeepStrictEqual(values[0], values[1], true)
      ) {
        // Those are as good as the same.
        return check(values[0], values[0], ...values.slice(2));
      }
      return check(...values);
    } catch (error) {
      if (error instanceof assert.AssertionError) error.diff = diff;
      throw error;
    }
  };
}

for (const name of Object.keys(assert)) {
  if (/^[a-z]/.test(name) && name !== "strict")
    Assert.prototype[name] = withOptions(name, assert[name]);
}
