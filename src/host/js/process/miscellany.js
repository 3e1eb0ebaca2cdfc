// The members of `process` that few scripts use.

import { countPending } from "joke:engine";
import { builtin } from "joke:host";
import { writeStandard } from "joke:system";
import { notSupported } from "../support/errors.js";
import { requireFunction, requireObject } from "../support/validate.js";
import { flagValues } from "./flags.js";

/** The flags that joke takes from `NODE_OPTIONS`. */
const FLAGS = `-r --require --import --no-warnings --disable-warning --redirect-warnings
  --trace-warnings --no-deprecation --throw-deprecation --trace-deprecation --unhandled-rejections
  --enable-source-maps -C --conditions --preserve-symlinks --preserve-symlinks-main --expose-gc
  --stack-trace-limit --title --loader`.split(/\s+/);

class Flags extends Set {
  /** Dashes in front are optional, and underscores count as dashes. @param {unknown} flag */
  has(flag) {
    const name = typeof flag === "string" ? flag.replaceAll("_", "-").replace(/=.*/s, "") : "";
    return (name.startsWith("-") ? [name] : [`-${name}`, `--${name}`]).some((form) =>
      FLAGS.includes(form),
    );
  }

  add() {
    return this;
  }

  delete() {
    return false;
  }

  clear() {}
}

export const allowedNodeEnvironmentFlags = Object.freeze(
  Object.setPrototypeOf(new Set(FLAGS), Flags.prototype),
);

export const config = Object.freeze({
  target_defaults: {},
  variables: { v8_enable_i18n_support: typeof Intl === "object" ? 1 : 0 },
});
export const features = {
  inspector: false,
  debug: false,
  ipv6: false,
  tls: false,
  require_module: true,
  typescript: "transform",
};

export const _preload_modules = flagValues("--require");
/** Test runners count up from this, to give each child a port for its debugger. */
export const debugPort = 9229;

export function getActiveResourcesInfo() {
  const kinds = ["Timeout", "Immediate", "Operation"];
  return countPending().flatMap((count, index) =>
    Array.from({ length: count }, () => kinds[index]),
  );
}

/** @param {boolean} isOn */
export function setSourceMapsEnabled(isOn) {
  builtin("module").setSourceMapsSupport(isOn, { nodeModules: true, generatedCode: true });
}

export function dlopen() {
  throw notSupported("process.dlopen");
}

/** A variable that is already set stays as it is. @param {unknown} [path] */
export function loadEnvFile(path) {
  const variables = builtin("util").parseEnv(builtin("fs").readFileSync(path ?? ".env", "utf8"));
  for (const name of Object.keys(variables)) process.env[name] ??= variables[name];
}

export function openStdin() {
  return process.stdin.resume();
}

/** @param {any} holder */
export function ref(holder) {
  (holder?.[Symbol.for("nodejs.ref")] ?? holder?.ref)?.call(holder);
}

/** @param {any} holder */
export function unref(holder) {
  (holder?.[Symbol.for("nodejs.unref")] ?? holder?.unref)?.call(holder);
}

/** @param {unknown[]} values */
export function _rawDebug(...values) {
  writeStandard(2, `${builtin("util").format(...values)}\n`);
}

/** @type {Set<{ held: WeakRef<object>, event: string, callback: Function }>} */
const finalizers = new Set();
const watchedEvents = new Set();
const collected = new FinalizationRegistry((/** @type {any} */ finalizer) =>
  finalizers.delete(finalizer),
);

/** @param {string} event @param {object} object @param {Function} callback */
function register(event, object, callback) {
  if (typeof object !== "function") requireObject(object, "obj");
  requireFunction(callback, "fn");
  const finalizer = { held: new WeakRef(object), event, callback };
  finalizers.add(finalizer);
  collected.register(object, finalizer);
  if (watchedEvents.has(event)) return;
  watchedEvents.add(event);
  process.on(event, () => {
    for (const due of [...finalizers].filter((other) => other.event === event)) {
      const alive = finalizers.delete(due) && due.held.deref();
      if (alive) due.callback(alive, event);
    }
  });
}

export const finalization = {
  register: register.bind(undefined, "exit"),
  registerBeforeExit: register.bind(undefined, "beforeExit"),
  unregister(/** @type {object} */ object) {
    for (const finalizer of finalizers)
      if (finalizer.held.deref() === object) finalizers.delete(finalizer);
  },
};
