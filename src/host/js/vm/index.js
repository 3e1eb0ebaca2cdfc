// node:vm: https://nodejs.org/api/vm.html

import { invalidType } from "joke:errors";
import { compile, run, sourceMapUrl } from "joke:realms";
import { notSupported } from "../support/errors.js";
import {
  MAX_INT32,
  MAX_UINT32,
  requireArray,
  requireBoolean,
  requireInteger,
  requireObject,
  requireString,
  requireView,
} from "../support/validate.js";
import { DONT_CONTEXTIFY, createContext, isContext, realmOf } from "./context.js";

const USE_MAIN_CONTEXT_DEFAULT_LOADER = Symbol("vm_dynamic_import_main_context_default");

/** A string stands for the file's name. @param {any} options @returns {Record<string, any>} */
function toOptions(options = {}) {
  if (typeof options === "string") return { filename: options };
  requireObject(options, "options");
  return options;
}

/** The code of the error that `import()` gives, if it may not be used. @param {unknown} loader */
function toRefusal(loader) {
  if (loader === USE_MAIN_CONTEXT_DEFAULT_LOADER) return undefined;
  if (loader === undefined) return "ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING";
  if (typeof loader === "function") return "ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING_FLAG";
  throw invalidType("options.importModuleDynamically", "of type function", loader);
}

/**
 * Compiles, and tells `result` that no cached data was used or made.
 * @param {string} text @param {Record<string, any>} options @param {any} result @param {string} defaultName
 */
function compileWith(text, options, result, defaultName, linesBefore = 0, check = undefined) {
  const {
    filename = defaultName,
    lineOffset = 0,
    columnOffset = 0,
    cachedData,
    produceCachedData = false,
  } = options;
  requireString(filename, "options.filename");
  requireInteger(lineOffset, "options.lineOffset", -MAX_INT32 - 1, MAX_INT32);
  requireInteger(columnOffset, "options.columnOffset", -MAX_INT32 - 1, MAX_INT32);
  if (cachedData !== undefined) requireView(cachedData, "options.cachedData");
  requireBoolean(produceCachedData, "options.produceCachedData");
  if (cachedData !== undefined) result.cachedDataRejected = true;
  else if (produceCachedData) result.cachedDataProduced = false;
  return compile(
    text,
    filename,
    lineOffset - linesBefore,
    columnOffset,
    toRefusal(options.importModuleDynamically),
    check,
  );
}

/** The options of `runInNewContext`, under the names that `createContext` has for them. @param {any} options */
function contextOptions({ contextName, contextOrigin, contextCodeGeneration, microtaskMode }) {
  if (contextName !== undefined) requireString(contextName, "options.contextName");
  if (contextOrigin !== undefined) requireString(contextOrigin, "options.contextOrigin");
  return {
    name: contextName,
    origin: contextOrigin,
    codeGeneration: contextCodeGeneration,
    microtaskMode,
  };
}

class Script {
  #compiled;

  /** @param {unknown} code @param {unknown} [options] */
  constructor(code, options) {
    this.#compiled = compileWith(`${code}`, toOptions(options), this, "evalmachine.<anonymous>");
    this.sourceMapURL = sourceMapUrl(this.#compiled);
  }

  /** @param {Function | undefined} realm @param {any} options */
  #run(realm, options = {}) {
    requireObject(options, "options");
    const { timeout, displayErrors = true, breakOnSigint = false } = options;
    if (timeout !== undefined) requireInteger(timeout, "options.timeout", 1, MAX_UINT32);
    requireBoolean(displayErrors, "options.displayErrors");
    requireBoolean(breakOnSigint, "options.breakOnSigint");
    if (breakOnSigint) throw notSupported("The option breakOnSigint");
    return run(this.#compiled, realm, timeout, displayErrors);
  }

  /** @param {unknown} [options] */
  runInThisContext(options) {
    return this.#run(undefined, options);
  }

  /** @param {unknown} context @param {unknown} [options] */
  runInContext(context, options) {
    return this.#run(realmOf(context), options);
  }

  /** @param {unknown} [sandbox] @param {unknown} [options] */
  runInNewContext(sandbox, options = {}) {
    requireObject(options, "options");
    return this.runInContext(createContext(sandbox, contextOptions(options)), options);
  }

  /** There is nothing to save that would spare compiling it again. */
  createCachedData() {
    return Buffer.alloc(0);
  }
}

/** @param {string} code @param {string[]} [parameters] @param {any} [options] */
function compileFunction(code, parameters = [], options = {}) {
  requireString(code, "code");
  requireArray(parameters, "params");
  parameters.forEach((parameter, index) => requireString(parameter, `params[${index}]`));
  requireObject(options, "options");
  const { parsingContext, contextExtensions = [] } = options;
  const realm =
    parsingContext === undefined ? undefined : realmOf(parsingContext, "options.parsingContext");
  requireArray(contextExtensions, "options.contextExtensions");
  contextExtensions.forEach((/** @type {unknown} */ scope, /** @type {number} */ index) =>
    requireObject(scope, `options.contextExtensions[${index}]`),
  );
  const body = code.replace(/^#!/, "//");
  const scopes = contextExtensions.map(
    (/** @type {unknown} */ _, /** @type {number} */ index) => `with (this[${index}]) `,
  );
  const text = `(function () { ${scopes.join("")}return function (${parameters.join(", ")}) {\n${body}\n}; })`;
  const notes = {};
  // Alone, a body cannot close the function that it has been put in.
  const check = () => Reflect.construct(Function, [...parameters, body]);
  const compiled = compileWith(text, options, notes, "", 1, check);
  return Object.assign(Reflect.apply(run(compiled, realm), contextExtensions, []), notes);
}

export default {
  Script,
  compileFunction,
  createContext,
  isContext,
  constants: Object.freeze({ __proto__: null, USE_MAIN_CONTEXT_DEFAULT_LOADER, DONT_CONTEXTIFY }),
  createScript: (/** @type {unknown} */ code, /** @type {unknown} */ options) =>
    new Script(code, options),

  runInThisContext(/** @type {unknown} */ code, /** @type {unknown} */ options) {
    return new Script(code, options).runInThisContext(toOptions(options));
  },

  runInContext(
    /** @type {unknown} */ code,
    /** @type {unknown} */ context,
    /** @type {unknown} */ options,
  ) {
    realmOf(context);
    return new Script(code, options).runInContext(context, toOptions(options));
  },

  runInNewContext(
    /** @type {unknown} */ code,
    /** @type {unknown} */ sandbox,
    /** @type {unknown} */ options,
  ) {
    const context = createContext(sandbox, contextOptions(toOptions(options)));
    return new Script(code, options).runInContext(context, toOptions(options));
  },
};
