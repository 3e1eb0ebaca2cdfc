const check = require("./check.cjs");
const vm = require("node:vm");

const context = vm.createContext({ given: 1 });
const run = (code, options) => vm.runInContext(code, context, options);

check({
  "variables are properties": () => (run("var a = given + 1; b = 3; function c() {} let d = 4"), context),
  "a function is declared again": () => (run("function c() { return 2 }"), run("c()")),
  "both ways": () => ((context.a = 7), run("a + d + this.b + globalThis.given")),
  "deleting": () => [run("delete b"), "b" in context],
  "builtins are its own": () => [run("[]") instanceof Array, run("[] instanceof Array"), run("typeof process")],
  "strict code": () => run("'use strict'; undeclared = 1"),
  "a constant": () => (run("Object.defineProperty(this, 'fixed', { value: 1 }); fixed = 2"), context.fixed),
  "a script runs many times": () => [1, 2].map((x) => new vm.Script("x * 2").runInNewContext({ x })),
  "filename and offsets": () => run("new Error().stack", { filename: "a.js", lineOffset: 4, columnOffset: 10 }).split("\n")[1].trim(),
  "timeout": () => run("for (;;) try { for (;;); } catch {}", { timeout: 5 }),
  "usable afterwards": () => run("given"),
  "compileFunction": () => vm.compileFunction("return a + x + y", ["x"], { parsingContext: context, contextExtensions: [{ y: 1 }] })(2),
  "a body stays a body": () => vm.compileFunction("}, function () {"),
  "import": () => run("import('node:fs')"),
});
