// Makes some views of one script, with an instance of the engine that nothing else uses.

import initialize, { assembly, run, stepper, tree } from "./playground.js";

/** More than this would leave the page too busy to answer the Stop button. */
const MOST_MESSAGES = 5000;
const MOST_CHARACTERS = 1 << 20;
let [messages, characters] = [0, 0];

function print(text, isWarning) {
  postMessage({ view: "output", text: text.slice(0, MOST_CHARACTERS), isWarning });
}

/** The engine calls this for the console. */
globalThis.showMessage = (text, isWarning) => {
  const hasRoom = () => messages < MOST_MESSAGES && characters < MOST_CHARACTERS;
  if (!hasRoom()) return;
  print(text, isWarning);
  messages++;
  characters += text.length;
  if (!hasRoom()) print("… later output is left out", true);
};

onmessage = async ({ data: { engine, views, name, source } }) => {
  try {
    await initialize({ module_or_path: engine });
    for (const view of views) {
      const text = { output: run, tree, assembly, stepper }[view](name, source);
      if (text === undefined) continue;
      if (view === "output") print(text, true);
      else postMessage({ view, text });
    }
  } catch (error) {
    print(`The browser stopped the engine: ${error.message}`, true);
  }
  postMessage({ isDone: true });
};
