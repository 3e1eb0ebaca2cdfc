#!/usr/bin/env bash
# Installs each suite's npm packages, and puts what its timer runs in OUT/SUITE.
# Usage: build.sh OUT [SUITE_DIR...]   (default: the four beside this file)
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
out=$(realpath -m "${1:?usage: build.sh OUT [SUITE_DIR...]}")
shift
(($#)) || set -- "$here/octane" "$here/packages" "$here/breadth" "$here/tools"
for suite in "$@"; do
  name=$(basename "$suite")
  # A suite of commands runs where it is installed; the others are bundled into scripts.
  if [[ -f $suite/commands.tsv ]]; then work=$out/$name; else work=$out/sources/$name; fi
  mkdir -p "$work"
  cp -R --no-preserve=mode "$suite/." "$work"
  (cd "$work" && npm install --no-package-lock --silent)
  if [[ -f $work/build.mjs ]]; then (cd "$work" && node build.mjs "$out/$name"); fi
  if [[ -d $suite/expected ]]; then cp --no-preserve=mode "$suite"/expected/*.txt "$out/$name"; fi
done
