#!/bin/bash
folder=$(mktemp -d); trap 'rm -rf "$folder"' EXIT; cd "$folder" || exit
echo 'const Module = require("module");
console.log(__filename, __dirname, module.paths, Module._nodeModulePaths("."), Module.globalPaths, new Error().stack);
for (const reach of [() => module.load("/etc/hostname"), () => Module._stat("/"), () => Module._findPath("/etc/hostname")])
  try { reach() } catch (error) { console.log(error.code) }' > main.js
echo 'console.log(import.meta.url, import.meta.dirname, import.meta.resolve("./a"))' > main.mjs
"$1" --sandbox "$folder/main.js"
"$1" --sandbox main.mjs
"$1" --sandbox -p __dirname
