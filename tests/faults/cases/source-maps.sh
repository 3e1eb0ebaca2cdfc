#!/bin/bash
folder=$(realpath "$(mktemp -d)"); trap 'rm -rf "$folder"' EXIT; cd "$folder" || exit
printf '// A comment\nfunction explode() {\n    throw new Error("boom");\n}\nexplode();\n' > written.ts
printf 'function e(){throw new Error("boom")}e();\n//# sourceMappingURL=built.js.map\n' > built.js
echo '{"version":3,"sources":["written.ts"],"names":["explode"],"mappings":"AACA,SAASA,IACL,MAAM,kBAEVA"}' > built.js.map
"$1" --enable-source-maps built.js 2>&1 | head -7 | grep -v '\^' | sed "s|$folder/||"
"$1" built.js 2>&1 | grep -c written.ts
"$1" --enable-source-maps -p '
try { require("./built.js") } catch {}
const { originalLine, name } = require("module").findSourceMap(process.cwd() + "/built.js").findEntry(0, 9); [originalLine, name]'
