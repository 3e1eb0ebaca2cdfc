//! `TextEncoder` and `TextDecoder`: <https://encoding.spec.whatwg.org/#api>

use super::interface::*;
use crate::builtins::binary::{TypedArray, bytes_of};
use crate::heap::ElementKind;
use crate::host::errors;
use crate::runtime::*;
use encoding_rs::{DecoderResult, Encoding};
use std::cell::RefCell;

pub static ENCODER: Intrinsic =
    Intrinsic::constructor("TextEncoder", 0, construct_encoder, Some(&ENCODER_PROTOTYPE), &[]);

static ENCODER_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &ENCODER),
    getter("encoding", |cx, _| new_text(cx, "utf-8")).enumerable(),
    method("encode", 0, encode).enumerable(),
    method("encodeInto", 2, encode_into).enumerable(),
    to_string_tag("TextEncoder"),
]);

pub static DECODER: Intrinsic =
    Intrinsic::constructor("TextDecoder", 0, construct_decoder, Some(&DECODER_PROTOTYPE), &[]);

static DECODER_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &DECODER),
    method("decode", 0, decode).enumerable(),
    getter("encoding", |cx, args| new_text(cx, decoder(cx, args)?.name())).enumerable(),
    getter("fatal", |cx, args| Ok(decoder(cx, args)?.is_fatal.into())).enumerable(),
    getter("ignoreBOM", |cx, args| Ok(decoder(cx, args)?.keeps_bom.into())).enumerable(),
    to_string_tag("TextDecoder"),
]);

struct Encoder;

impl State for Encoder {
    const NAME: &'static str = "TextEncoder";
}

struct Decoder {
    encoding: &'static Encoding,
    is_fatal: bool,
    keeps_bom: bool,
    /// Present between the chunks of a stream.
    unfinished: RefCell<Option<encoding_rs::Decoder>>,
}

impl State for Decoder {
    const NAME: &'static str = "TextDecoder";
}

impl Decoder {
    fn name(&self) -> String {
        self.encoding.name().to_ascii_lowercase()
    }

    /// `None` if the decoder is fatal and the bytes are malformed.
    fn decode(&self, bytes: &[u8], is_last: bool) -> Option<String> {
        let mut decoder = self.unfinished.take().unwrap_or_else(|| match self.keeps_bom {
            true => self.encoding.new_decoder_without_bom_handling(),
            false => self.encoding.new_decoder_with_bom_removal(),
        });
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len())?);
        if self.is_fatal {
            let (result, _) =
                decoder.decode_to_string_without_replacement(bytes, &mut text, is_last);
            (result == DecoderResult::InputEmpty).then_some(())?;
        } else {
            let _ = decoder.decode_to_string(bytes, &mut text, is_last);
        }
        self.unfinished.replace((!is_last).then_some(decoder));
        Some(text)
    }
}

fn construct_encoder(cx: &mut Context, args: Args) -> Result<Local> {
    let prototype = instance_prototype(cx, args, &ENCODER_PROTOTYPE)?;
    Ok(cx.new_stateful(prototype, Encoder, []).into())
}

fn encode(cx: &mut Context, args: Args) -> Result<Local> {
    this_instance::<Encoder>(cx, args)?;
    let text = to_optional_text(cx, args.get(cx, 0))?.unwrap_or_default();
    TypedArray::adopt(cx, text.into_bytes()).map(Local::from)
}

fn encode_into(cx: &mut Context, args: Args) -> Result<Local> {
    this_instance::<Encoder>(cx, args)?;
    let (source, target) = (args.get(cx, 0), args.get(cx, 1));
    let Some(source) = source.as_string() else {
        return Err(errors::invalid_type(cx, "src", "of type string", source));
    };
    let Some(array) = TypedArray::of(cx, target).filter(|it| it.kind == ElementKind::Uint8) else {
        return Err(errors::invalid_type(cx, "dest", "an instance of Uint8Array", target));
    };
    let room = array.bytes(cx)?;
    // Each unit takes at least a byte, so the rest need not be converted.
    let text = source.text(cx).split_near(room.len()).0.to_string();
    let fitting = &text[..text.floor_char_boundary(room.len())];
    room.slice(0..fitting.len()).copy_from_slice(fitting.as_bytes());
    let read = fitting.encode_utf16().count();
    Ok(new_record(cx, &[("read", read.into()), ("written", fitting.len().into())]).into())
}

fn construct_decoder(cx: &mut Context, args: Args) -> Result<Local> {
    let prototype = instance_prototype(cx, args, &DECODER_PROTOTYPE)?;
    let label = to_optional_text(cx, args.get(cx, 0))?.unwrap_or_else(|| "utf-8".into());
    let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) else {
        let message = format!("The \"{label}\" encoding is not supported");
        return Err(errors::coded(
            cx,
            ErrorKind::RangeError,
            "ERR_ENCODING_NOT_SUPPORTED",
            message,
        ));
    };
    let decoder = Decoder {
        encoding,
        is_fatal: flag(cx, args.get(cx, 1), "fatal")?,
        keeps_bom: flag(cx, args.get(cx, 1), "ignoreBOM")?,
        unfinished: None.into(),
    };
    Ok(cx.new_stateful(prototype, decoder, []).into())
}

fn decoder(cx: &Context, args: Args) -> Result<&Decoder> {
    Ok(this_instance::<Decoder>(cx, args)?.state(cx))
}

fn decode(cx: &mut Context, args: Args) -> Result<Local> {
    let (input, is_last) = (args.get(cx, 0), !flag(cx, args.get(cx, 1), "stream")?);
    let Some(length) = bytes_of(cx, input).map(|it| it.len()).or(input.is_undefined().then_some(0))
    else {
        let expected = "an instance of ArrayBuffer or ArrayBufferView";
        return Err(errors::invalid_type(cx, "input", expected, input));
    };
    cx.check_string_length(length / 4)?;
    cx.reserve(length)?;
    cx.work(length / 64)?;
    let (decoder, bytes) = (decoder(cx, args)?, bytes_of(cx, input).map(|bytes| bytes.to_vec()));
    let Some(text) = decoder.decode(&bytes.unwrap_or_default(), is_last) else {
        let message = format!("The encoded data was not valid for encoding {}", decoder.name());
        let code = "ERR_ENCODING_INVALID_ENCODED_DATA";
        return Err(errors::coded(cx, ErrorKind::TypeError, code, message));
    };
    new_text(cx, text)
}
