# shellcheck shell=bash
# AArch64 Linux, under qemu.
triple=aarch64-unknown-linux-gnu

step "AArch64 Linux: tools"
install_packages qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
use_rust rust-src
export CC_aarch64_unknown_linux_gnu=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64
export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu

step "AArch64 Linux: scripts"
cross_cargo $triple test --test scripts
