// Replaces builtins before and after the host's modules are compiled, and then uses those modules.
const replaced = () => { throw new Error("the host called a replaced builtin"); };
const { PassThrough, pipeline } = require("node:stream");
for (const [holder, names] of [
  [Array.prototype, ["push", "pop", "shift", "slice", "splice", "map", "includes"]],
  [String.prototype, ["split", "slice", "includes"]],
  [Function.prototype, ["call", "apply", "bind"]],
  [Map.prototype, ["get", "set"]],
  [Object, ["assign", "defineProperty"]],
  [Reflect, ["apply"]],
  [globalThis, ["Promise", "Map", "Buffer", "AbortController"]],
]) {
  for (const name of names) holder[name] = replaced;
}
const input = new PassThrough();
pipeline(["a\nb", "\n"], input, () => {});
(async () => {
  for await (const line of require("node:readline").createInterface({ input })) console.log(line);
  input.on("x", () => console.log(/joke:/.test(new Error().stack))).emit("x");
})();
