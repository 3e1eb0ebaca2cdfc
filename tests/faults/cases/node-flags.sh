#!/bin/bash
# The flags that people type for Node.
folder=$(mktemp -d); trap 'rm -rf "$folder"' EXIT; cd "$folder" || exit
echo 'console.log("required")' >first.cjs
echo 'await new Promise((resolve) => setTimeout(resolve, 1)); console.log("imported")' >second.mjs
echo 'console.log(process.execArgv, process.argv.slice(2))' >main.js
echo '{ "scripts": { "greet": "echo $NODE_RUN_SCRIPT_NAME", "fail": "exit 3" } }' >package.json

[[ $("$1" -v) == "$("$1" --version)" ]] && echo version
"$1" -pe '1 + 1'
"$1" --import ./second.mjs -r ./first.cjs main.js -pe -r
NODE_OPTIONS='--require ./first.cjs' "$1" -e ''
echo 'console.log(typeof require, import.meta.main)' | "$1" --input-type=module
"$1" --input-type=commonjs-typescript -p 'const n: number = 3; n'
"$1" --no-warnings -e 'process.emitWarning("hidden")' 2>&1
"$1" --run greet -- '$(id); x'
"$1" --run fail; echo "status $?"

echo 'module.exports = 1' >part.js; echo 'console.log("part", require("./part.js"))' >watched.js
mkfifo lines
"$1" --watch watched.js >lines 2>&1 &
exec 3<lines
read -r line <&3; echo "$line"
read -r line <&3
echo 'module.exports = 2' >part.js
grep -m1 part <&3
kill $!; wait
