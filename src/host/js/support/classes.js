// Ways of shaping classes and exports as packages expect them.

/**
 * A class that old code can use too: without `new`, or as `Parent.call(this)`.
 *
 * @template {abstract new (...values: any[]) => object} Body
 * @param {Function} constructor Sets up `this`.
 * @param {Body} body A class with the methods and the parent. It is never constructed.
 * @returns {CallableClass<Body>}
 */
export function callable(constructor, body) {
  Object.setPrototypeOf(constructor, Object.getPrototypeOf(body));
  constructor.prototype = body.prototype;
  // Packages mix these classes in with `for…in` and `Object.keys`.
  exposeMethods(body.prototype, body.prototype, ["constructor"]);
  exposeMethods(body, constructor, ["length", "name", "prototype"]);
  body.prototype.constructor = constructor;
  return /** @type {any} */ (constructor);
}

/** For a constructor that may have been called without `new`. @param {Function} type @param {unknown} value */
export function isInstance(type, value) {
  return value instanceof type;
}

/** @param {object} source @param {object} target @param {PropertyKey[]} skipped */
function exposeMethods(source, target, skipped) {
  for (const key of Reflect.ownKeys(source)) {
    if (skipped.includes(key)) continue;
    const descriptor = Reflect.getOwnPropertyDescriptor(source, key);
    descriptor.enumerable = typeof key === "string" && descriptor.get === undefined;
    Reflect.defineProperty(target, key, descriptor);
  }
}

/** @param {object} object @param {PropertyKey} key @param {unknown} value */
export function defineHidden(object, key, value) {
  Reflect.defineProperty(object, key, {
    value,
    writable: true,
    configurable: true,
    enumerable: false,
  });
}

/**
 * Defines a property whose value is not made, nor its module compiled, until it is read.
 * @param {object} object @param {PropertyKey} key @param {() => unknown} make
 */
export function defineLazily(object, key, make, enumerable = true) {
  /** @param {object} holder @param {unknown} value */
  const settle = (holder, value) => {
    Reflect.defineProperty(holder, key, { value, writable: true, configurable: true, enumerable });
    return value;
  };
  Reflect.defineProperty(object, key, {
    configurable: true,
    enumerable,
    get: () => settle(object, make()),
    set(value) {
      settle(this, value);
    },
  });
}

/**
 * Gives a class what Web IDL asks for: a tag, and enumerable members.
 * @param {Function} webClass
 */
export function webInterface(webClass) {
  const { prototype, name } = webClass;
  for (const key of Object.getOwnPropertyNames(prototype)) {
    if (key !== "constructor") Reflect.defineProperty(prototype, key, { enumerable: true });
  }
  Reflect.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}

/**
 * A function that does nothing after its first call.
 * @param {Function} action @returns {(...values: any[]) => any}
 */
export function once(action) {
  let isSpent = false;
  return function (...values) {
    if (isSpent) return undefined;
    isSpent = true;
    return Reflect.apply(action, this, values);
  };
}

export function ignore() {}

export const INSPECT = Symbol.for("nodejs.util.inspect.custom");
export const PROMISIFY = Symbol.for("nodejs.util.promisify.custom");
