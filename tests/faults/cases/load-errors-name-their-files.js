const fs = require("node:fs"), path = require("node:path"), os = require("node:os");
const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "case-")));
const at = (...names) => path.join(dir, ...names);
const put = (name, text) => { fs.mkdirSync(path.dirname(at(name)), { recursive: true }); fs.writeFileSync(at(name), text); };
const attempt = (label, f) => { try { console.log(label, f()); } catch (e) { console.log(label, "threw", e.code ?? e.name); } };
process.on("exit", () => fs.rmSync(dir, { recursive: true, force: true }));
put("broken.mjs", "\n  let = ;"); put("importer.mjs", 'import "./broken.mjs";');
put("broken.js", "\n  1 1;"); put("requirer.js", 'require("./broken.js");');
put("latin1.js", Buffer.from("// caf\xe9\n/[/*]/; 'caf\xe9' /* */", "latin1")); put("LOUD.TS", "module.exports = 1 as number;");
const files = (error) => error.stack.match(/\w+\.m?js(:\d+)?/g).slice(0, 2).join(" ");
try { require(at("requirer.js")); } catch (error) { console.log(files(error)); }
try { require(at("latin1.js")); } catch (error) { console.log(error.message.replace(dir, "")); }
console.log(require(at("LOUD.TS")));
import(at("importer.mjs")).catch((error) => console.log(files(error)));
