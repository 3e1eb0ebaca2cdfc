//! The engine's own modules, for its tests and fuzzers. Safe code can corrupt memory through them, and
//! they change without notice.

macro_rules! export {
    ($($folder:ident),*) => {$(
        pub mod $folder {
            pub use crate::$folder::*;
        }
    )*};
}

export!(base, regexp, bytecode, compiler, heap, vm, runtime, builtins);
#[cfg(native_tier)]
export!(machine_code, native);
#[cfg(feature = "host")]
export!(host, inspect);
