//! Deflate, bare or inside the zlib or gzip format.

use super::{Attempt, Codec, Fault, Progress, copy_bytes, integer, new_handle};
use crate::runtime::*;
use zlib_rs::{
    Deflate, DeflateConfig, DeflateFlush, Inflate, InflateError, InflateFlush, Status, Strategy,
};

/// These are the numbers of `zlib.constants`.
const DEFLATE: i32 = 1;
const INFLATE: i32 = 2;
const GZIP: i32 = 3;
const GUNZIP: i32 = 4;
const DEFLATE_RAW: i32 = 5;
const INFLATE_RAW: i32 = 6;
const FINISH: i32 = DeflateFlush::Finish as i32;

/// Added to the bits of the window, as zlib has it, these ask for gzip, or for either format.
const WITH_GZIP: u8 = 16;
const WITH_EITHER: u8 = 32;
const GZIP_FIRST_BYTE: u8 = 0x1F;

const COMPRESSOR_BYTES: usize = 400 << 10;
const DECOMPRESSOR_BYTES: usize = 48 << 10;

/// `(mode, windowBits, level, memLevel, strategy, dictionary)`
pub(super) fn create(cx: &mut Context, args: Args) -> Result<Local> {
    let [mode, bits, level, memory, strategy] = [0, 1, 2, 3, 4].map(|at| integer(cx, args, at));
    let dictionary = copy_bytes(cx, args.get(cx, 5));
    if !matches!(mode, DEFLATE | GZIP | DEFLATE_RAW) {
        let bits = if bits == 0 { 15 } else { bits.clamp(8, 15) as u8 };
        return new_handle(cx, Decompressor::new(mode, bits, dictionary), DECOMPRESSOR_BYTES);
    }
    // Deflate cannot keep to a window of 8 bits.
    let bits = bits.clamp(9, 15);
    let configuration = DeflateConfig {
        level: level.clamp(-1, 9),
        mem_level: memory.clamp(1, 9),
        strategy: Strategy::try_from(strategy).unwrap_or_default(),
        window_bits: match mode {
            GZIP => bits + i32::from(WITH_GZIP),
            DEFLATE_RAW => -bits,
            _ => bits,
        },
        ..DeflateConfig::default()
    };
    let mut compressor = Compressor { stream: Deflate::new_with_config(configuration), dictionary };
    compressor.reset();
    new_handle(cx, compressor, COMPRESSOR_BYTES)
}

struct Compressor {
    stream: Deflate,
    dictionary: Vec<u8>,
}

impl Codec for Compressor {
    fn run(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Attempt<Progress> {
        let (read, written) = (self.stream.total_in(), self.stream.total_out());
        let flush = DeflateFlush::try_from(flush).unwrap_or(DeflateFlush::NoFlush);
        let status = self.stream.compress(input, output, flush);
        let status = status.map_err(|error| Fault::new(error.as_str(), -2, "Z_STREAM_ERROR"))?;
        Ok(Progress {
            consumed: (self.stream.total_in() - read) as usize,
            produced: (self.stream.total_out() - written) as usize,
            is_ended: status == Status::StreamEnd,
        })
    }

    fn reset(&mut self) {
        self.stream.reset();
        if !self.dictionary.is_empty() {
            // Only gzip refuses, and its format has no place for a dictionary.
            let _ = self.stream.set_dictionary(&self.dictionary);
        }
    }

    fn set_level(&mut self, level: i32) {
        // The caller has flushed, which is all that could make this fail.
        let _ = self.stream.set_level(level.clamp(-1, 9));
    }
}

struct Decompressor {
    stream: Inflate,
    mode: i32,
    bits: u8,
    dictionary: Vec<u8>,
    /// Unknown until the first byte.
    is_gzip: Option<bool>,
    /// A gzip file may be several, one after another.
    is_between_members: bool,
}

impl Decompressor {
    fn new(mode: i32, bits: u8, dictionary: Vec<u8>) -> Self {
        let mut stream = match mode {
            INFLATE => Inflate::new(true, bits),
            INFLATE_RAW => Inflate::new(false, bits),
            GUNZIP => Inflate::new(true, bits + WITH_GZIP),
            _ => Inflate::new(true, bits + WITH_EITHER),
        };
        if mode == INFLATE_RAW && !dictionary.is_empty() {
            // A bare stream takes any dictionary.
            let _ = stream.set_dictionary(&dictionary);
        }
        let is_gzip = matches!(mode, INFLATE | INFLATE_RAW).then_some(false);
        Self { stream, mode, bits, dictionary, is_gzip, is_between_members: false }
    }

    fn take_dictionary(&mut self) -> Attempt<Status> {
        let message = match self.dictionary.is_empty() {
            true => "Missing dictionary",
            false if self.stream.set_dictionary(&self.dictionary).is_ok() => return Ok(Status::Ok),
            false => "Bad dictionary",
        };
        Err(Fault::new(message, 2, "Z_NEED_DICT"))
    }
}

impl Codec for Decompressor {
    fn run(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Attempt<Progress> {
        let (mut consumed, mut produced) = (0, 0);
        let is_ended = loop {
            let next = input.get(consumed).copied();
            if self.is_between_members {
                match next {
                    None => break flush == FINISH,
                    // Padding, as on a tape.
                    Some(0) => break true,
                    Some(_) => self.reset(),
                }
            }
            self.is_gzip = self.is_gzip.or(next.map(|byte| byte == GZIP_FIRST_BYTE));
            let (read, written) = (self.stream.total_in(), self.stream.total_out());
            let (rest, room) = (&input[consumed..], &mut output[produced..]);
            let outcome = self.stream.decompress(rest, room, InflateFlush::NoFlush);
            consumed += (self.stream.total_in() - read) as usize;
            produced += (self.stream.total_out() - written) as usize;
            match outcome {
                Ok(Status::StreamEnd) if self.is_gzip == Some(true) => {
                    self.is_between_members = true
                }
                Ok(Status::StreamEnd) => break true,
                Ok(_) if flush == FINISH && produced < output.len() => {
                    return Err(Fault::truncated());
                }
                Ok(_) => break false,
                Err(InflateError::NeedDict { .. }) => _ = self.take_dictionary()?,
                Err(error) => {
                    let message = self.stream.error_message().unwrap_or(error.as_str());
                    return Err(Fault::new(message, -3, "Z_DATA_ERROR"));
                }
            }
        };
        Ok(Progress { consumed, produced, is_ended })
    }

    fn reset(&mut self) {
        *self = Self::new(self.mode, self.bits, std::mem::take(&mut self.dictionary));
    }
}
