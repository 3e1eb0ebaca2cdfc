# shellcheck shell=bash
# x86-64 Windows, under Wine.
triple=x86_64-pc-windows-gnu
wine=/usr/lib/wine/wine64
joke=${CARGO_TARGET_DIR:-$PWD/target}/$triple/debug/joke.exe

step "Windows: tools"
install_packages gcc-mingw-w64-x86-64 wine wine64
if ! command -v npm >/dev/null; then install_packages npm; fi
use_rust rust-src
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=$wine
export WINEPREFIX=${WINEPREFIX:-$PWD/target/platforms/wine} WINEDEBUG=-all LANG=C.UTF-8
# Otherwise Wine offers to download .NET and a browser.
export WINEDLLOVERRIDES="mscoree,mshtml="
mkdir -p "$WINEPREFIX"
$wine wineboot --init
x86_64-w64-mingw32-gcc -shared .ci/targets/process_prng.c -ladvapi32 \
  -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"

step "Windows: scripts, the host and the console"
# Nothing is optimised, which builds soonest and keeps the debug checks.
RUSTC_BOOTSTRAP=1 cargo test --locked -Zbuild-std=std,panic_unwind --target $triple \
  --config 'profile.dev.package."*".opt-level=0' --test scripts --test host --test node
tests/platforms/windows_console.py $wine "$joke"

step "Windows: the ten packages, from node_modules"
packages=target/platforms/packages
mkdir -p $packages
cp -R benches/packages/{package.json,workloads} $packages
npm install --silent --prefix $packages --omit dev --no-audit --no-fund
for workload in "$packages"/workloads/*.mjs; do
  $wine "$joke" "$workload" | diff - "benches/packages/expected/$(basename "$workload" .mjs).txt"
done
