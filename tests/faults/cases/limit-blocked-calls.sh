#!/bin/bash
# --timeout stops a script that is blocked, and its workers.
folder=$(mktemp -d); trap 'rm -rf "$folder"' EXIT; cd "$folder" || exit
mkfifo silent unread unopened
exec 3<>silent 4<>unread
for code in 'fs.readFileSync(0)' 'fs.writeFileSync("unread", Buffer.alloc(1 << 20))' 'fs.openSync("unopened")' \
  'child_process.execFileSync("sleep", ["100"])' 'require("crypto").pbkdf2Sync("", "", 2e9, 8, "md5")' \
  'new worker_threads.Worker("for (;;);", { eval: true })'; do
  "$1" --timeout 300ms -e "$code" <&3 2>&1 | grep -c -m1 'passed its time limit' &
done
wait
