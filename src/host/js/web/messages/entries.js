// What Headers and FormData share: both are lists of names with values.

/**
 * Gives a class the methods for iteration of Web IDL, which see changes that are made meanwhile.
 * @param {Function} listClass @param {(list: any) => [string, unknown][]} entriesOf
 */
export function makeIterable(listClass, entriesOf) {
  /** @param {unknown} list @param {(entry: [string, unknown]) => unknown} choose */
  function* walk(list, choose) {
    for (let index = 0; index < entriesOf(list).length; index++) {
      yield choose(entriesOf(list)[index]);
    }
  }
  const methods = {
    entries() {
      return walk(this, (entry) => [...entry]);
    },
    keys() {
      return walk(this, ([name]) => name);
    },
    values() {
      return walk(this, ([, value]) => value);
    },
    forEach(/** @type {Function} */ callback, receiver = undefined) {
      walk(this, ([name, value]) => callback.call(receiver, value, name, this)).toArray();
    },
  };
  Object.assign(listClass.prototype, methods);
  Reflect.defineProperty(listClass.prototype, Symbol.iterator, {
    value: methods.entries,
    writable: true,
    configurable: true,
  });
}

/**
 * The entries with a new one in the place of the first of its name, and none of the others.
 * @template Value @param {[string, Value][]} entries @param {[string, Value]} entry
 */
export function replacing(entries, entry) {
  const place = entries.findIndex(([name]) => name === entry[0]);
  const others = entries.filter(([name]) => name !== entry[0]);
  return others.toSpliced(place < 0 ? others.length : place, 0, entry);
}
