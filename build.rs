//! Chooses how the VM dispatches, how the command is linked, and whether the native tier is built.

fn main() {
    let setting = |name| std::env::var(name).unwrap_or_default();
    let is_set = |name| std::env::var_os(name).is_some();
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=JOKE_PORTABLE_DISPATCH");
    println!("cargo::rustc-check-cfg=cfg(tail_calls, native_tier)");

    let is_x86_64_linux =
        setting("CARGO_CFG_TARGET_ARCH") == "x86_64" && setting("CARGO_CFG_TARGET_OS") == "linux";
    // Tail calls are an optimisation, not a promise: use them only where the tests have seen them.
    let is_optimised =
        matches!(&*setting("OPT_LEVEL"), "2" | "3") && !is_set("CARGO_CFG_DEBUG_ASSERTIONS");
    if is_x86_64_linux && is_optimised && !is_set("JOKE_PORTABLE_DISPATCH") {
        println!("cargo::rustc-cfg=tail_calls");
    }
    // Not every linker reads scripts, so whoever has chosen how to link is left to it.
    let has_own_linking = is_set("RUSTC_LINKER")
        || setting("CARGO_ENCODED_RUSTFLAGS").contains("link")
        || setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if is_x86_64_linux && setting("CARGO_CFG_TARGET_ENV") == "gnu" && !has_own_linking {
        // Relocating the Unicode and locale tables would take a third of the command's start-up time.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        if is_optimised && is_set("CARGO_FEATURE_CLI") {
            order_code(&setting("CARGO_MANIFEST_DIR"), &setting("OUT_DIR"));
        }
    }
    if is_x86_64_linux && is_set("CARGO_FEATURE_JIT") {
        println!("cargo::rustc-cfg=native_tier");
    }
}

/// The system pages code in by the 64 KiB. With what most scripts run side by side, and what few run
/// set apart, the command starts sooner and less of it is resident.
fn order_code(package: &str, output: &str) {
    println!("cargo::rerun-if-changed=link");
    let sections: String = include_str!("link/hot-functions.txt")
        .lines()
        .map(|name| format!("*(.text.{name} .text.unlikely.{name})\n"))
        .collect();
    let script = format!("SECTIONS {{ .text.hot : {{\n{sections}}} }} INSERT BEFORE .text;\n");
    std::fs::write(format!("{output}/hot-code.ld"), script).expect("Cargo provides the folder");
    println!("cargo::rustc-link-arg-bins=-T{output}/hot-code.ld");
    println!("cargo::rustc-link-arg-bins=-T{package}/link/rare-code.ld");
}
