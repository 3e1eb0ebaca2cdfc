#!/usr/bin/env bash
# Installs each suite's npm packages and writes its scripts and expected output to OUT/SUITE.
# Usage: build.sh OUT [SUITE_DIR...]   (default: the three beside this file)
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
out=$(realpath -m "${1:?usage: build.sh OUT [SUITE_DIR...]}")
shift
(($#)) || set -- "$here/octane" "$here/packages" "$here/breadth"
for suite in "$@"; do
  name=$(basename "$suite")
  work=$out/sources/$name
  mkdir -p "$work"
  cp -R --no-preserve=mode "$suite/." "$work"
  (cd "$work" && npm install --no-package-lock --silent && node build.mjs "$out/$name")
  if [[ -d $suite/expected ]]; then cp --no-preserve=mode "$suite"/expected/*.txt "$out/$name"; fi
done
