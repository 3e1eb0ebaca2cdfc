// node:test: https://nodejs.org/api/test.html

import { load } from "joke:host";
import { defineLazily } from "../support/classes.js";
import { registerAssertion } from "./context.js";
import { Harness } from "./harness.js";
import { settings } from "./settings.js";
import { running } from "./tree.js";

/** Made by the first test or hook, so that importing the mocks alone reports nothing. @type {Harness | undefined} */
let harness;

function parent() {
  return running.getStore() ?? (harness ??= new Harness()).root;
}

/** @param {"test" | "suite"} type @returns {any} */
function definer(type) {
  const define = (/** @type {unknown[]} */ ...given) => parent().add(type, given);
  for (const flag of ["skip", "todo", "only", "expectFailure"]) {
    define[flag] = (/** @type {unknown[]} */ ...given) =>
      parent().add(type, given, { [flag]: true });
  }
  return Object.defineProperty(define, "name", { value: type });
}

const test = definer("test");
const suite = definer("suite");
for (const kind of ["before", "after", "beforeEach", "afterEach"]) {
  test[kind] = (/** @type {Function} */ body, /** @type {object} */ options) =>
    parent().addHook(kind, body, options);
}
defineLazily(test, "mock", () => new (load("test/mock.js").MockTracker)());

// Once this module has loaded, since a reporter of the script's may import it.
if (settings.isRunner) queueMicrotask(() => load("test/run.js").runFromCommandLine());

export default Object.assign(test, {
  test,
  it: test,
  suite,
  describe: suite,
  run: (/** @type {object} */ options) => load("test/run.js").run(options),
  getTestContext: () => running.getStore()?.context,
  assert: { register: registerAssertion },
  snapshot: {
    setDefaultSnapshotSerializers: (/** @type {Function[]} */ serializers) =>
      load("test/snapshot.js").setDefaultSnapshotSerializers(serializers),
    setResolveSnapshotPath: (/** @type {Function} */ resolve) =>
      load("test/snapshot.js").setResolveSnapshotPath(resolve),
  },
});
