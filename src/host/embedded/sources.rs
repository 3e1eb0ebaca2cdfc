//! The text of the files in `src/host/js`, which `build.rs` lists.

static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/host_files.rs"));

pub(super) fn text(path: &str) -> Option<String> {
    FILES.iter().find(|(name, _)| *name == path).map(|(_, text)| (*text).to_owned())
}
