//! Loading files as Node does: finding, decoding and compiling them, then `import` and `require`.

pub mod commonjs;
mod export_names;
mod folder;
mod hooks;
mod import;
mod lookup;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod no_files;
mod packages;
mod require;
mod resolve;
mod search;
mod source;
pub mod source_map;
mod targets;
mod words;

pub use folder::{confine, forget_files};
pub use hooks::register as register_hooks;
pub use import::{find_manifest, refresh_builtins};
pub use lookup::global_folders;
pub use packages::Rules;
pub use packages::real_path;
pub use require::new_require;
pub use resolve::{
    absolute_path, file_url, find_entry, is_sealed, location, set_rules, string_array,
};
pub use source::{Code, CompileHook, Compiled, Format, compile, decode, read, set_hook};

use crate::runtime::Context;
use std::rc::Rc;

pub fn install(cx: &Context) {
    cx.set_module_loader(Rc::new(import::Loader));
}
