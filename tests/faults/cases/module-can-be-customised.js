const fs = require("node:fs"), path = require("node:path"), os = require("node:os");
const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "case-")));
const at = (...names) => path.join(dir, ...names);
const put = (name, text) => { fs.mkdirSync(path.dirname(at(name)), { recursive: true }); fs.writeFileSync(at(name), text); };
const attempt = (label, f) => { try { console.log(label, f()); } catch (e) { console.log(label, "threw", e.code ?? e.name); } };
process.on("exit", () => fs.rmSync(dir, { recursive: true, force: true }));
const Module = require("node:module");
put("a.upper", "hello"); put("b.js", "module.exports = 'REPLACE';"); put("real.js", "module.exports = 'aliased';");
put("node_modules/pkg/package.json", '{"name":"pkg","exports":{".":{"import":"./i.mjs","require":"./r.js"},"./x/*":["bad","./x/*.js"],"./x/no":null}}');
put("node_modules/pkg/r.js", "module.exports = 'required';"); put("node_modules/pkg/i.mjs", "export default 'imported';");
put("node_modules/pkg/x/y.js", "module.exports = 'pattern';");
const local = Module.createRequire(at("main.js"));
for (const name of ["pkg", "pkg/x/y", "pkg/x/no", "pkg/x/../r", "pkg/r.js"]) attempt(name, () => local(name));

local.extensions[".upper"] = (module, file) => { module.exports = fs.readFileSync(file, "utf8").toUpperCase(); };
attempt("extension", () => local("./a"));
const loadScript = Module._extensions[".js"];
Module._extensions[".js"] = (module, file) => {
  const compile = module._compile;
  module._compile = (text) => compile.call(module, text.replace("REPLACE", "rewritten"), file);
  loadScript(module, file);
};
attempt("_compile", () => local("./b"));
Module._extensions[".js"] = loadScript;
const resolveFilename = Module._resolveFilename;
Module._resolveFilename = (request, ...rest) => resolveFilename(request === "@alias" ? at("real.js") : request, ...rest);
attempt("_resolveFilename", () => local("@alias"));
attempt("from a folder", () => path.relative(dir, resolveFilename("pkg", { id: "x", filename: at("x.js"), paths: Module._nodeModulePaths(dir) })));
const fromText = new Module("text", module);
fromText._compile("exports.name = __filename", "text.js");
console.log(fromText.exports, module.children.includes(fromText), module instanceof Module, local.resolve.paths("fs"));
console.log(path.relative(dir, Module.findPackageJSON("pkg", at("main.js"))), Module.isBuiltin("node:nope"), Module.stripTypeScriptTypes("let a: 1 = 1"));

(async () => {
  const hooks = Module.registerHooks({
    resolve: (name, context, next) => name === "virtual" ? { url: "virtual:one", shortCircuit: true } : next(name, context),
    load(url, context, next) {
      if (url === "virtual:one") return { format: "module", source: "export default 'made up'", shortCircuit: true };
      const loaded = next(url, context);
      return { ...loaded, source: String(loaded.source).replace("REPLACE", "hooked") };
    },
  });
  put("c.js", "module.exports = 'REPLACE';");
  console.log((await import("virtual")).default, local("./c"));
  hooks.deregister();
  console.log((await import("data:text/javascript,export default 1 %2B 1")).default);
  put("style.css", "");
  await import(at("style.css")).catch((error) => console.log(error.code));
  const namespace = await import("node:os");
  os.homedir = () => "replaced";
  Module.syncBuiltinESMExports();
  console.log(namespace.homedir());
})();
