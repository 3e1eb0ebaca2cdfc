#!/bin/bash
# Enough lines to be buffered reach the reader while the script computes, and survive each signal.
folder=$(mktemp -d); trap 'rm -rf "$folder"' EXIT
lines='for (let i = 0; i < 500; i++) console.log(i);'
mkfifo "$folder/pipe"
"$1" -e "$lines for (;;);" >"$folder/pipe" &
head -500 "$folder/pipe" | tail -1
kill -KILL $!
for signal in INT TERM HUP; do
  env --default-signal "$1" -e "$lines process.kill(process.pid, 'SIG$signal'); for (;;);" | tail -1
  echo "status ${PIPESTATUS[0]}"
done
# This signal comes from outside, once the script has said that all is printed.
"$1" -e "$lines fs.mkdirSync('$folder/printed'); for (;;);" >"$folder/file" &
until [[ -d $folder/printed ]]; do :; done
kill -TERM $!; wait $!
echo "status $?, $(tail -1 "$folder/file")"
