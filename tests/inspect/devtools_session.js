// Runs in Chromium's DevTools, and works the models behind its Sources panel.
(async () => {
  const PATIENCE = 120_000;

  async function until(find) {
    for (const start = Date.now(); Date.now() - start < PATIENCE; ) {
      const found = find();
      if (found) return found;
      await new Promise((wake) => setTimeout(wake, 20));
    }
    throw new Error(`gave up waiting for ${find}`);
  }

  // Asking for the manager before the application has started would make another in its place.
  await until(() => document.querySelector(".root-view"));
  const SDK = await import("./core/sdk/sdk.js");
  const manager = SDK.TargetManager.TargetManager.instance();
  const model = await until(() => manager.models(SDK.DebuggerModel.DebuggerModel)[0]);
  let pause;

  async function nextFrame() {
    pause = await until(() => model.debuggerPausedDetails() !== pause && model.debuggerPausedDetails());
    return pause.callFrames[0];
  }

  const first = await nextFrame();
  await model.setBreakpointByURL(first.script.sourceURL, 7);
  model.resume();
  await nextFrame();
  model.resume();
  const frame = await nextFrame();

  const locals = frame.scopeChain().find((scope) => scope.type() === "local").object();
  const { properties } = await locals.getAllProperties(false, true);
  const sum = properties.find((property) => property.name === "sum").value.value;
  await locals.setPropertyValue({ value: "sum" }, "40");
  await model.stepOver();
  const caller = await nextFrame();
  const total = (await caller.evaluate({ expression: "total" })).object.value;
  return { line: frame.location().lineNumber + 1, sum, lineAfterStep: caller.location().lineNumber + 1, total };
})();
