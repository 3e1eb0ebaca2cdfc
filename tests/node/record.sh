#!/bin/sh
# Rewrites each NAME.txt here with what Node prints for the script beside it. Needs Node 26.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
for script in "$here"/*.js; do
    scratch=$(mktemp -d)
    (cd "$scratch" && "${NODE:-node}" "$script" < "$here/input" > "${script%.js}.txt")
    rm -r "$scratch"
done
