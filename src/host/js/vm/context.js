// Contexts: realms whose global variables are the properties of a script's own object.

import { invalidType } from "joke:errors";
import { createRealm, replaceGlobal } from "joke:realms";
import { notSupported } from "../support/errors.js";
import { requireBoolean, requireObject, requireOneOf, requireString } from "../support/validate.js";

export const DONT_CONTEXTIFY = Symbol("vm_context_no_contextify");

/** For each context, a function of its realm, which stands for that. @type {WeakMap<object, Function>} */
const realms = new WeakMap();

/** The `gc` of each new context. @type {Function | undefined} */
let collector;

/** @param {Function | undefined} gc */
export function exposeCollector(gc) {
  collector = gc;
}

/** @param {any} object */
export function isContext(object) {
  if (typeof object !== "object" || object === null)
    throw invalidType("object", "of type object", object);
  return realms.has(object);
}

/** @param {any} context */
export function realmOf(context, name = "contextifiedObject") {
  if (!isContext(context)) throw invalidType(name, "an vm.Context", context);
  return realms.get(context);
}

/**
 * The global object that code in the context sees. What the script's object lacks comes from the realm's
 * own global, which also keeps a copy of each property that can never change, as a proxy's target must.
 * @param {any} sandbox @param {any} builtins
 */
function overlay(sandbox, builtins) {
  /** @param {PropertyKey} key */
  const isFixed = (key) => Reflect.getOwnPropertyDescriptor(builtins, key)?.configurable === false;
  /** @param {PropertyKey} key */
  const isConstant = (key) =>
    isFixed(key) && !Reflect.getOwnPropertyDescriptor(builtins, key).writable;
  /** What the script's object only inherits from its own realm is not a variable. @param {PropertyKey} key */
  const holderOf = (key) => {
    if (Object.hasOwn(sandbox, key)) return isConstant(key) ? builtins : sandbox;
    return key in sandbox && !(key in builtins) ? sandbox : builtins;
  };

  const global = new Proxy(builtins, {
    has: (_, key) => key in sandbox || key in builtins,

    get(_, key) {
      const value = holderOf(key)[key];
      return value === sandbox ? global : value;
    },

    set(_, key, value, receiver) {
      if (receiver !== global) return Reflect.set(holderOf(key), key, value, receiver);
      if (isConstant(key)) return Reflect.set(builtins, key, value);
      return Reflect.set(sandbox, key, value);
    },

    getOwnPropertyDescriptor(_, key) {
      const own = Reflect.getOwnPropertyDescriptor(sandbox, key);
      if (own !== undefined && isFixed(key))
        Reflect.defineProperty(builtins, key, "value" in own ? { value: own.value } : {});
      else if (own?.configurable === false) Reflect.defineProperty(builtins, key, own);
      else if (own !== undefined) return own;
      return Reflect.getOwnPropertyDescriptor(builtins, key);
    },

    defineProperty(_, key, descriptor) {
      const { configurable, writable, enumerable } = descriptor;
      // A `var` is fixed inside the context, but the script may still delete it from its own object.
      if (
        configurable === false &&
        writable &&
        enumerable &&
        Reflect.getOwnPropertyDescriptor(sandbox, key)?.configurable !== false
      ) {
        const isPlaceholder = descriptor.value === undefined && !Object.hasOwn(sandbox, key);
        if (!isPlaceholder)
          Reflect.defineProperty(sandbox, key, { ...descriptor, configurable: true });
        return Reflect.defineProperty(builtins, key, descriptor);
      }
      if (isConstant(key)) return Reflect.defineProperty(builtins, key, descriptor);
      const current = Object.hasOwn(sandbox, key)
        ? undefined
        : Reflect.getOwnPropertyDescriptor(builtins, key);
      const kept = current && { enumerable: current.enumerable, configurable: true };
      if (current?.writable && descriptor.get === undefined && descriptor.set === undefined) {
        Object.assign(kept, { writable: true });
      }
      if (!Reflect.defineProperty(sandbox, key, { ...kept, ...descriptor })) return false;
      const result = Reflect.getOwnPropertyDescriptor(sandbox, key);
      if (isFixed(key)) return Reflect.defineProperty(builtins, key, descriptor);
      return result?.configurable !== false || Reflect.defineProperty(builtins, key, result);
    },

    deleteProperty: (_, key) =>
      !isFixed(key) &&
      Reflect.deleteProperty(sandbox, key) &&
      Reflect.deleteProperty(builtins, key),
    ownKeys: () => [...new Set([...Reflect.ownKeys(sandbox), ...Reflect.ownKeys(builtins)])],
    preventExtensions: () => false,
  });
  return global;
}

/** @param {any} options */
function checkOptions(options) {
  requireObject(options, "options");
  const { name, origin, codeGeneration = {}, microtaskMode } = options;
  if (name !== undefined) requireString(name, "options.name");
  if (origin !== undefined) requireString(origin, "options.origin");
  requireObject(codeGeneration, "options.codeGeneration");
  const { strings = true, wasm = true } = codeGeneration;
  requireBoolean(strings, "options.codeGeneration.strings");
  requireBoolean(wasm, "options.codeGeneration.wasm");
  requireOneOf(microtaskMode, "options.microtaskMode", ["afterEvaluate", undefined]);
  if (!strings) throw notSupported("The option codeGeneration.strings of a context");
  if (microtaskMode) throw notSupported("The option microtaskMode of a context");
}

/** A function, since scripts call it with `new` too. @param {any} [sandbox] @param {unknown} [options] */
export function createContext(sandbox = {}, options = {}) {
  if (sandbox !== DONT_CONTEXTIFY && isContext(sandbox)) return sandbox;
  checkOptions(options);
  const [realm, builtins] = createRealm();
  const context = sandbox === DONT_CONTEXTIFY ? builtins : sandbox;
  // Code may count on there being a console, which like V8's own prints nothing.
  const silent = Object.fromEntries(Object.keys(console ?? {}).map((key) => [key, () => {}]));
  Reflect.defineProperty(builtins, "console", {
    value: silent,
    writable: true,
    configurable: true,
  });
  if (collector) builtins.gc = collector;
  if (context === sandbox) replaceGlobal(realm, (builtins.globalThis = overlay(sandbox, builtins)));
  realms.set(context, realm);
  return context;
}
