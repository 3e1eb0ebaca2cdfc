//! Loading files as Node does: finding, decoding and compiling them, then `import` and `require`.

pub mod commonjs;
mod export_names;
mod folder;
mod import;
mod resolve;
mod source;

pub use folder::{confine, forget_files};
pub use resolve::{absolute_path, file_url, find_entry};
pub use source::{Code, CompileHook, Compiled, Format, compile, decode, read, set_hook};

use crate::runtime::Context;
use std::rc::Rc;

pub fn install(cx: &Context) {
    cx.set_module_loader(Rc::new(import::Loader));
}
