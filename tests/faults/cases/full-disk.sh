#!/bin/bash
# Output that the disk refuses gives a status and a message, and the script still finishes its work.
for lines in 1 500; do
  "$1" -e "for (let i = 0; i < $lines; i++) console.log(i); console.error('finished')" 2>&1 >/dev/full
  echo "status $?"
done
"$1" -e 'try { fs.writeFileSync("/dev/full", "x") } catch (error) { console.log(error.code) }'
