//! Converting a Uint8Array to and from base64 and hex:
//! <https://tc39.es/ecma262/#sec-additional-properties-of-the-uint8array-constructor>

use super::base64::{self, Alphabet, LastChunk};
use super::{TypedArray, hex};
use crate::base::text::TextBuffer;
use crate::builtins::binary::bulk;
use crate::heap::{ElementKind, StaticName};
use crate::runtime::*;

pub(super) const FUNCTIONS: &[Member] = &[
    method("fromBase64", 1, |cx, args| create(cx, args, Format::base64)),
    method("fromHex", 1, |cx, args| create(cx, args, |_, _| Ok(Format::Hex))),
];

pub(super) const METHODS: &[Member] = &[
    method("toBase64", 0, to_base64),
    method("setFromBase64", 1, |cx, args| overwrite(cx, args, Format::base64)),
    method("toHex", 0, to_hex),
    method("setFromHex", 1, |cx, args| overwrite(cx, args, |_, _| Ok(Format::Hex))),
];

/// What has been decoded, which is kept even if what follows it is malformed.
pub(super) struct Decoded {
    pub(super) bytes: Vec<u8>,
    /// How many units of the text the bytes account for.
    pub(super) read: usize,
    /// The most bytes that are wanted.
    pub(super) limit: usize,
}

#[derive(Clone, Copy)]
enum Format {
    Base64(Alphabet, LastChunk),
    Hex,
}

/// Gives the format, from a call's options argument.
type ReadFormat = fn(&mut Context, Local) -> Result<Format>;

impl Format {
    fn base64(cx: &mut Context, options: Local) -> Result<Self> {
        let alphabet = read_alphabet(cx, options)?;
        let choices = [
            ("loose", LastChunk::Loose),
            ("strict", LastChunk::Strict),
            ("stop-before-partial", LastChunk::StopBeforePartial),
        ];
        Ok(Self::Base64(alphabet, read_choice(cx, options, name!("lastChunkHandling"), &choices)?))
    }

    fn decode(self, cx: &mut Context, input: JsString, output: &mut Decoded) -> Result<()> {
        let most = match self {
            Self::Base64(..) => input.length(cx) * 3 / 4,
            Self::Hex => input.length(cx) / 2,
        };
        cx.reserve(most.min(output.limit))?;
        output.bytes.reserve_exact(most.min(output.limit));
        let text = input.text(cx);
        match self {
            Self::Base64(alphabet, last) => base64::decode(cx, text, alphabet, last, output),
            Self::Hex => hex::decode(cx, text, output),
        }
    }
}

fn read_option(cx: &mut Context, options: Local, name: &'static StaticName) -> Result<Local> {
    match options.defined() {
        Some(options) => options.require_object(cx, "The options argument")?.get(cx, name),
        None => Ok(Local::UNDEFINED),
    }
}

/// An option that must be one of some strings, the first by default. Nothing is converted.
fn read_choice<T: Copy>(
    cx: &mut Context,
    options: Local,
    name: &'static StaticName,
    choices: &[(&str, T)],
) -> Result<T> {
    let Some(given) = read_option(cx, options, name)?.defined() else { return Ok(choices[0].1) };
    let text = given.as_string().map(|string| string.text(cx));
    let choice = choices.iter().find(|(spelling, _)| text.is_some_and(|text| text == *spelling));
    choice.map(|choice| choice.1).ok_or_else(|| {
        cx.type_error(format!("Invalid value for option {}: {}", name.text, cx.describe(given)))
    })
}

fn read_alphabet(cx: &mut Context, options: Local) -> Result<Alphabet> {
    let choices = [("base64", Alphabet::Standard), ("base64url", Alphabet::Url)];
    read_choice(cx, options, name!("alphabet"), &choices)
}

fn this_array(cx: &Context, args: Args) -> Result<TypedArray> {
    let array = TypedArray::of(cx, args.this(cx)).filter(|array| array.kind == ElementKind::Uint8);
    array.ok_or_else(|| args.incompatible_receiver(cx, "Uint8Array"))
}

fn read_input(cx: &mut Context, args: Args, format: ReadFormat) -> Result<(JsString, Format)> {
    let input = args.get(cx, 0).as_string();
    let input = input.ok_or_else(|| cx.type_error("input argument must be a string"))?;
    Ok((input, format(cx, args.get(cx, 1))?))
}

/// <https://tc39.es/ecma262/#sec-uint8array.frombase64>
fn create(cx: &mut Context, args: Args, format: ReadFormat) -> Result<Local> {
    let (input, format) = read_input(cx, args, format)?;
    let mut output = Decoded { bytes: Vec::new(), read: 0, limit: usize::MAX };
    format.decode(cx, input, &mut output)?;
    Ok(TypedArray::adopt(cx, output.bytes)?.into())
}

/// <https://tc39.es/ecma262/#sec-uint8array.prototype.setfrombase64>
fn overwrite(cx: &mut Context, args: Args, format: ReadFormat) -> Result<Local> {
    let array = this_array(cx, args)?;
    let (input, format) = read_input(cx, args, format)?;
    let mut output = Decoded { bytes: Vec::new(), read: 0, limit: array.checked_length(cx)? };
    let outcome = format.decode(cx, input, &mut output);
    let target = array.bytes(cx)?;
    bulk::for_each_chunk(cx, output.bytes.len(), |chunk| {
        target.slice(chunk.clone()).copy_from_slice(&output.bytes[chunk]);
    })?;
    outcome?;
    let result = cx.new_object();
    result.put(cx, name!("read"), output.read, Attributes::PLAIN);
    result.put(cx, name!("written"), output.bytes.len(), Attributes::PLAIN);
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-uint8array.prototype.tobase64>
fn to_base64(cx: &mut Context, args: Args) -> Result<Local> {
    let (array, options) = (this_array(cx, args)?, args.get(cx, 0));
    let alphabet = read_alphabet(cx, options)?;
    let is_padded = !read_option(cx, options, name!("omitPadding"))?.to_boolean(cx);
    let length = array.checked_length(cx)?.div_ceil(3) * 4;
    encode(cx, array, length, |bytes, text| base64::encode(bytes, alphabet, is_padded, text))
}

/// <https://tc39.es/ecma262/#sec-uint8array.prototype.tohex>
fn to_hex(cx: &mut Context, args: Args) -> Result<Local> {
    let array = this_array(cx, args)?;
    encode(cx, array, array.checked_length(cx)? * 2, hex::encode)
}

/// Builds a string of about `length` units, to which `append` adds the text of each chunk.
fn encode(
    cx: &mut Context,
    array: TypedArray,
    length: usize,
    append: impl Fn(&[u8], &mut Vec<u8>) + Sync,
) -> Result<Local> {
    cx.check_string_length(length)?;
    cx.reserve(length)?;
    let (bytes, mut text) = (array.bytes(cx)?, Vec::with_capacity(length));
    bulk::for_each_chunk(cx, bytes.len(), |chunk| {
        bytes.slice(chunk).read(|bytes| append(bytes, &mut text));
    })?;
    Ok(cx.new_string(TextBuffer::Latin1(text))?.into())
}
