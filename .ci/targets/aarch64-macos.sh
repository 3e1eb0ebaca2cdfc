# shellcheck shell=bash
# macOS on AArch64, which cannot be run from Linux, and so is only type-checked.
triple=aarch64-apple-darwin

step "AArch64 macOS: types and lints"
use_rust rust-std-$triple
# Nothing is linked, so the dependencies' C and assembly, which need Apple's headers, are not compiled.
export CC_aarch64_apple_darwin=true CXX_aarch64_apple_darwin=true AR_aarch64_apple_darwin=true
cargo clippy --locked --profile cross --target $triple --lib --bins -- -D warnings
