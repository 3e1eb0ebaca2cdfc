globalThis.order = ["module"];
