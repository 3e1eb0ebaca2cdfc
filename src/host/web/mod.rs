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
    lazy_export!("ReadableStream", "web/streams/readable.js"),
    lazy_export!("ReadableStreamDefaultReader", "web/streams/readable.js"),
    lazy_export!("ReadableStreamBYOBReader", "web/streams/readable.js"),
    lazy_export!("ReadableStreamDefaultController", "web/streams/supply.js"),
    lazy_export!("ReadableByteStreamController", "web/streams/byte_supply.js"),
    lazy_export!("ReadableStreamBYOBRequest", "web/streams/byte_supply.js"),
    lazy_export!("WritableStream", "web/streams/writable.js"),
    lazy_export!("WritableStreamDefaultWriter", "web/streams/writable.js"),
    lazy_export!("WritableStreamDefaultController", "web/streams/writable.js"),
    lazy_export!("TransformStream", "web/streams/transform.js"),
    lazy_export!("TransformStreamDefaultController", "web/streams/transform.js"),
    lazy_export!("ByteLengthQueuingStrategy", "web/streams/strategies.js"),
    lazy_export!("CountQueuingStrategy", "web/streams/strategies.js"),
    lazy_export!("TextEncoderStream", "web/streams/codecs.js"),
    lazy_export!("TextDecoderStream", "web/streams/codecs.js"),
    lazy_export!("CompressionStream", "web/streams/codecs.js"),
    lazy_export!("DecompressionStream", "web/streams/codecs.js"),
    lazy_export!("FormData", "web/messages/form_data.js"),
    lazy_export!("Headers", "web/messages/headers.js"),
    lazy_export!("Request", "web/messages/request.js"),
    lazy_export!("Response", "web/messages/response.js"),
    method("fetch", 1, |cx, _| {
        Promise::attempt(cx, |cx, _| Err(absent::not_supported(cx, "fetch"))).map(Local::from)
    })
    .enumerable(),
];

/// `joke:web`
pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("punycodeEncode", 1, |cx, args| recode(cx, args, idna::punycode::encode_str)),
    method("punycodeDecode", 1, |cx, args| recode(cx, args, idna::punycode::decode_to_string)),
    method("targetListeners", 2, target::list_callbacks),
    method("resistStopPropagation", 3, target::resist_stop_propagation),
]);

/// Gives `undefined` for what cannot be converted.
fn recode(cx: &mut Context, args: Args, convert: fn(&str) -> Option<String>) -> Result<Local> {
    /// The codec is quadratic, and a label in the DNS has at most 63 bytes.
    const LONGEST: usize = 1 << 14;
    let text = interface::to_text(cx, args.get(cx, 0))?;
    let converted = (text.len() <= LONGEST).then(|| convert(&text)).flatten();
    converted.map_or(Ok(Local::UNDEFINED), |text| interface::new_text(cx, text))
}
