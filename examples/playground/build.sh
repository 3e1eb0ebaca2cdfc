#!/usr/bin/env bash
# Builds the playground in target/playground-site, which any static web server can serve.
set -euo pipefail
cd "$(dirname "$0")/../.."
triple=wasm32-unknown-unknown
target=${CARGO_TARGET_DIR:-target}
site=$target/playground-site

if [[ ! -d $(rustc --print target-libdir --target $triple) ]]; then
  rustup target add $triple
fi
# The command that writes the JavaScript glue must be of the same version as its crate.
version=$(cargo pkgid wasm-bindgen | sed 's/.*@//')
bindgen=$target/playground-tools/bin/wasm-bindgen
if [[ $("$bindgen" --version 2>/dev/null) != "wasm-bindgen $version" ]]; then
  cargo install --debug --locked --force --root "$target/playground-tools" \
    --bin wasm-bindgen --version "$version" wasm-bindgen-cli
fi

cargo build --locked --profile playground --target $triple --no-default-features --features host \
  --example playground
mkdir -p "$site"
"$bindgen" --target web --no-typescript --out-dir "$site" "$target/$triple/playground/examples/playground.wasm"
gzip --best --no-name --stdout "$site/playground_bg.wasm" >"$site/playground.wasm.gz"
rm "$site/playground_bg.wasm"
cp examples/playground/{index.html,page.css,page.js,worker.js} "$site"
echo "Built $site. To try it: python3 -m http.server --bind 127.0.0.1 --directory $site"
