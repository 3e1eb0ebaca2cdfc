# shellcheck shell=bash
# AArch64 Linux, under qemu. test262 is run only if TEST262_DIR is set.
triple=aarch64-unknown-linux-gnu
built=target/$triple/cross

step "AArch64 Linux: tools"
install_packages qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
command -v npm >/dev/null || install_packages npm
use_rust rust-src
export CC_aarch64_unknown_linux_gnu=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64
export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu

step "AArch64 Linux: the assembler, regexps and scripts"
cross_cargo $triple build --bin joke --example test262 --test scripts --test generated
cross_cargo $triple test --lib -- machine_code:: regexp::
cross_cargo $triple test --test scripts

step "AArch64 Linux: generated programs"
cross_cargo $triple test --test generated
# One seed in four makes a hot program.
SEEDS=${HOT_SEEDS:-0..8000} cross_cargo $triple test --test generated compiling_hot_functions

step "AArch64 Linux: the ten packages, with each size of page"
packages=${PACKAGES:-target/bench/packages}
[[ -d $packages ]] || benches/build.sh target/bench benches/packages
for page_size in 4096 16384 65536; do
  for script in "$packages"/*.js; do
    qemu-aarch64 -p $page_size $built/joke --no-cache --script "$script" | cmp - "${script%.js}.txt"
  done
done

if [[ -n ${TEST262_DIR:-} ]]; then
  step "AArch64 Linux: test262"
  for mode in "" eager-jit failing-guards; do
    qemu-aarch64 $built/examples/test262 --emulator qemu-aarch64 --timeout 600 --sample 10 --seed 1 \
      --known-failures test262-subset/known-failures.txt ${mode:+--mode "$mode"}
  done
fi
