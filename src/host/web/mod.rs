//! The globals that Node shares with browsers.

pub mod abort;
pub mod base64;
pub mod crypto;
mod event;
pub mod exception;
pub mod interface;
pub mod search_params;
mod target;
pub mod text;
pub mod url;

use super::embedded::lazy_export;
use super::node::absent;
use crate::runtime::*;

pub static GLOBALS: &[Member] = &[
    intrinsic("URL", &url::CONSTRUCTOR),
    intrinsic("URLSearchParams", &search_params::CONSTRUCTOR),
    intrinsic("DOMException", &exception::CONSTRUCTOR),
    intrinsic("AbortController", &abort::CONTROLLER),
    intrinsic("AbortSignal", &abort::SIGNAL),
    intrinsic("Event", &event::CONSTRUCTOR),
    intrinsic("EventTarget", &target::CONSTRUCTOR),
    intrinsic("CustomEvent", &event::CUSTOM_CONSTRUCTOR),
    intrinsic("TextEncoder", &text::ENCODER),
    intrinsic("TextDecoder", &text::DECODER),
    method("structuredClone", 1, super::serial::structured_clone).enumerable(),
    intrinsic("atob", &base64::ATOB).enumerable(),
    intrinsic("btoa", &base64::BTOA).enumerable(),
    intrinsic("crypto", &crypto::CRYPTO).enumerable(),
    lazy_export!("BroadcastChannel", "worker_threads/ports.js"),
    lazy_export!("MessageChannel", "worker_threads/ports.js"),
    lazy_export!("MessageEvent", "worker_threads/ports.js"),
    lazy_export!("MessagePort", "worker_threads/ports.js"),
    lazy_export!("Blob", "web/blob.js"),
    lazy_export!("File", "web/blob.js"),
    method("fetch", 1, |cx, _| {
        Promise::attempt(cx, |cx, _| Err(absent::not_supported(cx, "fetch"))).map(Local::from)
    })
    .enumerable(),
];

/// `joke:web`
pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("targetListeners", 2, target::list_callbacks),
    method("resistStopPropagation", 3, target::resist_stop_propagation),
]);
