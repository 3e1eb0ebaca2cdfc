#!/bin/sh
# Rewrites each NAME.txt here with what Node prints for the script beside it. Needs Node 26.
set -eu
cd "$(dirname "$0")"
for script in *.js packages/require.js packages/import.mjs; do
    "${NODE:-node}" "$script" > "${script%.*}.txt"
done
