//! Chooses how the VM dispatches, and whether the native tier is built, and names the build.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

fn main() {
    let setting = |name| std::env::var(name).unwrap_or_default();
    let is_set = |name| std::env::var_os(name).is_some();
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=JOKE_PORTABLE_DISPATCH");
    println!("cargo::rustc-check-cfg=cfg(tail_calls, native_tier)");

    // Saved code is used only by a build of the same sources.
    let mut digest = DefaultHasher::new();
    for path in ["Cargo.toml", "src"] {
        println!("cargo::rerun-if-changed={path}");
        add_files(Path::new(path), &mut digest);
    }
    println!("cargo::rustc-env=JOKE_BUILD={:016x}", digest.finish());

    let (processor, system) = (setting("CARGO_CFG_TARGET_ARCH"), setting("CARGO_CFG_TARGET_OS"));
    let is_plain = setting("CARGO_CFG_TARGET_POINTER_WIDTH") == "64"
        && setting("CARGO_CFG_TARGET_ENDIAN") == "little";
    let target = is_plain.then_some((&*processor, &*system));
    let is_tested = matches!(target, Some(("x86_64" | "aarch64", "linux")));
    // Tail calls are an optimisation, not a promise: use them only where the tests have seen them.
    let is_optimised =
        matches!(&*setting("OPT_LEVEL"), "2" | "3") && !is_set("CARGO_CFG_DEBUG_ASSERTIONS");
    if is_tested && is_optimised && !is_set("JOKE_PORTABLE_DISPATCH") {
        println!("cargo::rustc-cfg=tail_calls");
    }
    let has_back_end =
        is_tested || matches!(target, Some(("aarch64", "macos") | ("x86_64", "windows")));
    if has_back_end && is_set("CARGO_FEATURE_JIT") {
        println!("cargo::rustc-cfg=native_tier");
    }
    if system == "windows" {
        // The main thread gets the 8 MiB of stack that it has elsewhere.
        let is_microsoft = setting("CARGO_CFG_TARGET_ENV") == "msvc";
        let flag = if is_microsoft { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={flag}{}", 8 << 20);
    }
    list_host_files(&setting("CARGO_MANIFEST_DIR"), &setting("OUT_DIR"));
    list_emoji(&setting("OUT_DIR"));
}

/// Writes each emoji on a line. The crate's own table is full of pointers, which every start of a
/// program would have to relocate.
fn list_emoji(output: &str) {
    let all =
        emojis::iter().flat_map(|emoji| emoji.skin_tones().into_iter().flatten().chain([emoji]));
    let lines: Vec<_> = all.map(emojis::Emoji::as_str).collect();
    std::fs::write(format!("{output}/emoji.txt"), lines.join("\n"))
        .expect("Cargo provides the folder");
}

/// Writes the table that embeds each JavaScript file of the host, under its path.
fn list_host_files(package: &str, output: &str) {
    println!("cargo::rerun-if-changed=src/host/js");
    let root = std::path::Path::new(package).join("src/host/js");
    let (mut folders, mut rows) = (vec![(root, String::new())], Vec::new());
    while let Some((folder, prefix)) = folders.pop() {
        for entry in std::fs::read_dir(folder).expect("the package has the folder").flatten() {
            let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().display()));
            if path.is_dir() {
                folders.push((path, name + "/"));
            } else if name.ends_with(".js") {
                rows.push(format!("({name:?}, include_str!({path:?})),\n"));
            }
        }
    }
    rows.sort();
    std::fs::write(format!("{output}/host_files.rs"), format!("&[\n{}]", rows.concat()))
        .expect("Cargo provides the folder");
}

fn add_files(path: &Path, digest: &mut DefaultHasher) {
    let Ok(folder) = path.read_dir() else { return std::fs::read(path).ok().hash(digest) };
    let mut paths: Vec<_> = folder.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths.iter().for_each(|path| add_files(path, digest));
}
