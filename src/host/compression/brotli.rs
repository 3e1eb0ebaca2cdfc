//! Brotli.

use super::{Attempt, Codec, Fault, Progress, copy_bytes, new_handle};
use crate::host::node::absent::not_supported;
use crate::runtime::*;
use brotli::enc::StandardAlloc;
use brotli::enc::encode::BrotliEncoderParameter::{self, *};
use brotli::enc::encode::{BrotliEncoderOperation, BrotliEncoderStateStruct};
use brotli::{BrotliDecompressStream, BrotliResult, BrotliState};

const FLUSH: i32 = 1;
const FINISH: i32 = 2;

/// In the order of their numbers in `zlib.constants`, each with the most that it can be.
const PARAMETERS: [(BrotliEncoderParameter, u32); 7] = [
    (BROTLI_PARAM_MODE, 2),
    (BROTLI_PARAM_QUALITY, 11),
    (BROTLI_PARAM_LGWIN, 30),
    (BROTLI_PARAM_LGBLOCK, 24),
    (BROTLI_PARAM_DISABLE_LITERAL_CONTEXT_MODELING, 1),
    (BROTLI_PARAM_SIZE_HINT, u32::MAX),
    (BROTLI_PARAM_LARGE_WINDOW, 1),
];
const WINDOW: usize = 2;
const DECODER_LARGE_WINDOW: usize = 1;
const DEFAULT_WINDOW_BITS: u32 = 22;

/// `(compresses, parameters, dictionary)`: gives nothing if a parameter is out of range.
pub(super) fn create(cx: &mut Context, args: Args) -> Result<Local> {
    let dictionary = copy_bytes(cx, args.get(cx, 2));
    let mut values = Vec::new();
    for index in 0..args.get(cx, 1).get(cx, name!("length"))?.to_uint32(cx)? {
        values.push(args.get(cx, 1).get(cx, index)?.as_number().map(|value| value as u32));
    }
    let value = |index: usize| values.get(index).copied().flatten();
    if !args.get(cx, 0).to_boolean(cx) {
        let has_large_window = value(DECODER_LARGE_WINDOW).is_some_and(|value| value != 0);
        let bytes = if has_large_window { 1 << 30 } else { 1 << DEFAULT_WINDOW_BITS };
        return new_handle(cx, Decompressor::new(has_large_window, dictionary), bytes);
    } else if values.iter().skip(PARAMETERS.len()).any(|value| value.is_some_and(|it| it != 0)) {
        return Err(not_supported(cx, "Setting BROTLI_PARAM_NPOSTFIX or BROTLI_PARAM_NDIRECT"));
    } else if values.iter().zip(PARAMETERS).any(|(value, (_, most))| *value > Some(most)) {
        return Ok(Local::UNDEFINED);
    }
    let bytes = 2 << value(WINDOW).unwrap_or(DEFAULT_WINDOW_BITS);
    new_handle(cx, Compressor::new(values, dictionary), bytes)
}

struct Compressor {
    state: BrotliEncoderStateStruct<StandardAlloc>,
    values: Vec<Option<u32>>,
    dictionary: Vec<u8>,
}

impl Compressor {
    fn new(values: Vec<Option<u32>>, dictionary: Vec<u8>) -> Self {
        let mut state = BrotliEncoderStateStruct::new(StandardAlloc::default());
        for (value, (parameter, _)) in values.iter().zip(PARAMETERS) {
            value.map(|value| state.set_parameter(parameter, value));
        }
        if !dictionary.is_empty() {
            state.set_custom_dictionary(dictionary.len(), &dictionary);
        }
        Self { state, values, dictionary }
    }
}

impl Codec for Compressor {
    fn run(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Attempt<Progress> {
        let operation = match flush {
            FLUSH => BrotliEncoderOperation::BROTLI_OPERATION_FLUSH,
            FINISH => BrotliEncoderOperation::BROTLI_OPERATION_FINISH,
            _ => BrotliEncoderOperation::BROTLI_OPERATION_PROCESS,
        };
        let (mut consumed, mut produced) = (0, 0);
        let is_sound = self.state.compress_stream(
            operation,
            &mut input.len(),
            input,
            &mut consumed,
            &mut output.len(),
            output,
            &mut produced,
            &mut None,
            &mut |_, _, _, _| (),
        );
        match is_sound {
            true => Ok(Progress { consumed, produced, is_ended: self.state.is_finished() }),
            false => Err(Fault::new("Compression failed", -1, "ERR_BROTLI_COMPRESSION_FAILED")),
        }
    }

    fn reset(&mut self) {
        *self = Self::new(std::mem::take(&mut self.values), std::mem::take(&mut self.dictionary));
    }
}

struct Decompressor {
    state: BrotliState<StandardAlloc, StandardAlloc, StandardAlloc>,
    has_large_window: bool,
    dictionary: Vec<u8>,
}

impl Decompressor {
    fn new(has_large_window: bool, dictionary: Vec<u8>) -> Self {
        let memory = StandardAlloc::default();
        let copy = dictionary.clone().into();
        let mut state = BrotliState::new_with_custom_dictionary(memory, memory, memory, copy);
        state.large_window = has_large_window;
        Self { state, has_large_window, dictionary }
    }
}

impl Codec for Decompressor {
    fn run(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Attempt<Progress> {
        let (mut consumed, mut produced) = (0, 0);
        let outcome = BrotliDecompressStream(
            &mut input.len(),
            &mut consumed,
            input,
            &mut output.len(),
            &mut produced,
            output,
            &mut 0,
            &mut self.state,
        );
        match outcome {
            BrotliResult::ResultFailure => {
                let reason = self.state.error_code;
                let code = format!("{reason:?}").replace("BROTLI_DECODER", "ERR_");
                Err(Fault::new("Decompression failed", reason as i32, &code))
            }
            BrotliResult::NeedsMoreInput if flush == FINISH && produced < output.len() => {
                Err(Fault::truncated())
            }
            outcome => {
                let is_ended = matches!(outcome, BrotliResult::ResultSuccess);
                Ok(Progress { consumed, produced, is_ended })
            }
        }
    }

    fn reset(&mut self) {
        *self = Self::new(self.has_large_window, std::mem::take(&mut self.dictionary));
    }
}
