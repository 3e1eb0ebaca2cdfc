#!/bin/bash
# On a terminal: its size, raw mode, and that raw mode is undone when a signal ends the script.
folder=$(mktemp -d); trap 'rm -rf "$folder"' EXIT; cd "$folder" || exit
cat >raw.js <<'END'
const modes = () => require("child_process").execSync("stty -a", { stdio: [0, "pipe", 2] });
console.log(process.stdout.isTTY, process.stdout.getWindowSize(), process.stdin.setRawMode(true).isRaw);
console.log(modes().includes("-icanon"));
process.kill(process.pid, "SIGTERM");
END
mkfifo keys
script -qec "stty cols 91 rows 17; NO_COLOR=1 '$1' raw.js 2>/dev/null; stty -a | grep -c -e -icanon" /dev/null <>keys |
  tr -d '\r' | grep -v Terminated
