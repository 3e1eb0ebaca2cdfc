# shellcheck shell=bash
# wasm32: the playground, and the scripts in its build of the engine.

step "wasm32: tools"
install_packages chromium
usual_path=$PATH
use_rust rust-std-wasm32-unknown-unknown
if ! command -v "${NODE:=node}" >/dev/null; then install_packages nodejs; fi

step "wasm32: the playground"
examples/playground/build.sh
export PLAYGROUND=${CARGO_TARGET_DIR:-target}/playground-site
"$NODE" tests/platforms/wasm_scripts.mjs "$PLAYGROUND"
# The usual compiler has probably built the dependencies already.
PATH=$usual_path cargo test --locked --test playground -- --ignored
