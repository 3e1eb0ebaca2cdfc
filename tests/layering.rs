//! Keeps the rules of `docs/architecture.md` true: the order of imports, and where `unsafe` may be.

use std::fs;
use std::path::{Path, PathBuf};

/// Each folder may import only from those before it.
const FOLDERS: [&str; 13] = [
    "base",
    "machine_code",
    "regexp",
    "bytecode",
    "compiler",
    "heap",
    "vm",
    "native",
    "runtime",
    "builtins",
    "host",
    "inspect",
    "embed",
];
const MAY_BE_UNSAFE: [&str; 7] = [
    "machine_code",
    "regexp/native/activation.rs",
    "heap",
    "vm",
    "native",
    "runtime/driver.rs",
    "bin/joke/allocator/",
];

/// Each Rust file under `src`, by its path from there, with its lines that are not comments.
fn sources() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut pending, mut files) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code: Vec<_> =
                text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            files.push((path.strip_prefix(&root).unwrap().to_owned(), code.join("\n")));
        }
    }
    assert!(files.len() > FOLDERS.len());
    files
}

#[test]
fn folders_import_only_from_those_before_them() {
    for (path, code) in sources() {
        let Some(position) = FOLDERS.iter().position(|folder| path.starts_with(folder)) else {
            continue;
        };
        for later in &FOLDERS[position + 1..] {
            assert!(
                !code.contains(&format!("crate::{later}")),
                "{} imports {later}",
                path.display()
            );
        }
    }
}

#[test]
fn the_command_uses_only_the_public_api() {
    for (path, code) in sources().into_iter().filter(|(path, _)| path.starts_with("bin")) {
        assert!(
            !code.contains("joke::internals"),
            "{} imports the engine's insides",
            path.display()
        );
    }
}

#[test]
fn only_the_compiler_names_swc() {
    for (path, code) in sources().into_iter().filter(|(path, _)| !path.starts_with("compiler")) {
        assert!(!code.contains("swc_"), "{} names swc", path.display());
    }
}

#[test]
fn unsafe_code_stays_in_its_folders() {
    for (path, code) in sources() {
        let is_unsafe =
            ["unsafe {", "unsafe fn", "unsafe impl"].iter().any(|form| code.contains(form));
        let is_allowed = MAY_BE_UNSAFE.iter().any(|place| path.starts_with(place));
        assert!(is_allowed || !is_unsafe, "{} has unsafe code", path.display());
    }
}
