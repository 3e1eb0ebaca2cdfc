// Each line names the caller of `show` and that one's caller, without their places.
function show(depth = 1) {
  const lines = new Error().stack.split("\n").filter((line) => !line.includes("(node:")).slice(2, 2 + depth);
  console.log(lines.map((line) => line.trim().replaceAll(__filename, "file").replace(/file:\d+:\d+/g, "file")).join(" | "));
}

const shop = { door: {} };
shop.door.open = function () { show(); };
shop.door.open();
const key = "chosen";
shop[key] = function () { show(); };
shop[key]();
function Till() { this.count = function () { show(); }; show(); }
new Till().count();
const named = { alias: function own() { show(); }, get size() { return show(); }, arrow: () => show() };
named.alias(), named.size, named.arrow();
class Base { field = show(2); static make() { show(); } #hidden() { show(); } call() { this.#hidden(); } }
class Derived extends Base {}
new Derived().call(), Derived.make();
new (class { constructor() { show(); } })();
function plain() { "use strict"; show(); }
for (const receiver of [undefined, 5, [], Math, new Proxy({}, {}), Object.create(null), { other: plain }]) plain.call(receiver);
Object.defineProperty(plain, "name", { value: "renamed" })();
show();

[1].forEach(() => show(2));
new Promise(() => show(2));
Reflect.apply(() => show(2), null, []);
for (const fail of [() => JSON.parse("{"), () => "a".repeat(-1), () => BigInt("x")]) {
  try { fail(); } catch (error) { console.log(error.stack.split("\n")[1].trim()); }
}
(function outer() { eval("(function inner() { eval('show()') })()"); })();
new Function("show", "show()")(show);

Error.prepareStackTrace = (_, sites) => sites;
const holder = { method() { return [1].map(function each() { return eval("new Error().stack"); })[0]; } };
const sites = holder.method().slice(0, 4);
Error.prepareStackTrace = undefined;
for (const site of sites) {
  const facts = ["FunctionName", "MethodName", "TypeName", "LineNumber", "EnclosingLineNumber", "PromiseIndex"];
  console.log(...facts.map((fact) => site["get" + fact]()), site.getFileName()?.length > 0, site.isEval(), site.isToplevel(), typeof site.getFunction(), typeof site.getThis());
}

(async function main() {
  const late = async () => { await null; show(2); };
  await Promise.allSettled([1, late()]);
  await Promise.any([late()]);
  await Promise.race([late()]);
  await Promise.resolve().then(function handler() { show(2); });
  await new Promise((resolve, reject) => late().then(resolve, reject));
  await { async method() { await late(); } }.method();
  async function* rows() { await null; show(2); await late(); }
  for await (const _ of rows());
})();
