//! Reading and writing the contents of files.

use super::arguments::{encoding, first_path, open_options};
use super::descriptors::{self, Channel};
use super::failure::OrThrow;
use crate::builtins::binary::{bytes_of, is_view};
use crate::host::errors;
use crate::host::node::buffer::{self, Encoding, require_size};
use crate::host::web::interface::option;
use crate::runtime::*;
use std::fs::File;
use std::ops::Range;

const CHUNK_SIZE: usize = 64 << 10;
const MAX_FILE_SIZE: usize = i32::MAX as usize;

fn open_path(cx: &mut Context, args: Args, how: [Local; 2], default_flags: &str) -> Result<File> {
    let path = first_path(cx, args)?;
    open_options(cx, how, default_flags)?.open(&path).or_throw(cx, "open", &[&path])
}

/// The file that the first argument names, by its path or by its descriptor.
fn whole_file(
    cx: &mut Context,
    args: Args,
    options: Local,
    default_flags: &str,
) -> Result<Channel> {
    if args.get(cx, 0).as_number().is_some() {
        return Channel::of(cx, args.get(cx, 0), "fstat");
    }
    let how = [option(cx, options, "flag")?, option(cx, options, "mode")?];
    Ok(Channel::File(open_path(cx, args, how, default_flags)?.into()))
}

pub fn read_file(cx: &mut Context, args: Args) -> Result<Local> {
    let encoding = encoding(cx, args.get(cx, 1))?;
    let channel = whole_file(cx, args, args.get(cx, 1), "r")?;
    let (mut contents, mut chunk) = (Vec::new(), vec![0; CHUNK_SIZE]);
    while let count @ 1.. = channel.read(cx, &mut chunk, None)? {
        if contents.len() > MAX_FILE_SIZE - count {
            let message = "File size is greater than 2 GiB";
            return Err(errors::coded(cx, ErrorKind::RangeError, "ERR_FS_FILE_TOO_LARGE", message));
        }
        cx.reserve(contents.len() + count)?;
        cx.work(count / 64)?;
        contents.extend_from_slice(&chunk[..count]);
    }
    match encoding {
        Some(encoding) => encoding.to_string(cx, &contents),
        None => buffer::adopt(cx, contents),
    }
}

fn view_length(cx: &mut Context, value: Local) -> Result<usize> {
    let expected = "an instance of Buffer, TypedArray, or DataView";
    match value.as_object().is_some_and(|object| is_view(object.inside(cx))) {
        true => Ok(bytes_of(cx, value).map_or(0, |bytes| bytes.len())),
        false => Err(errors::invalid_type(cx, "buffer", expected, value)),
    }
}

pub fn write_file(cx: &mut Context, args: Args, default_flags: &str) -> Result<Local> {
    let (data, options) = (args.get(cx, 1), args.get(cx, 2));
    let encoding = encoding(cx, options)?.unwrap_or_default();
    let bytes = buffer::data_to_bytes(cx, data, encoding)?;
    whole_file(cx, args, options, default_flags)?.write(cx, &bytes, None)?;
    Ok(Local::UNDEFINED)
}

pub fn open(cx: &mut Context, args: Args) -> Result<Local> {
    let file = open_path(cx, args, [args.get(cx, 1), args.get(cx, 2)], "r")?;
    Ok(descriptors::register(cx, file).into())
}

pub fn close(cx: &mut Context, args: Args) -> Result<Local> {
    descriptors::close(cx, args.get(cx, 0)).map(|()| Local::UNDEFINED)
}

fn to_position(value: Local) -> Option<u64> {
    value.as_number().filter(|&position| position >= 0.0).map(|position| position as u64)
}

/// The part of the second argument to read into or write from, and the position in the file.
fn span(cx: &mut Context, args: Args) -> Result<(Range<usize>, Option<u64>)> {
    let [mut offset, mut length, mut position] = [2, 3, 4].map(|index| args.get(cx, index));
    if let Some(options) = offset.as_object() {
        offset = options.get(cx, name!("offset"))?;
        length = options.get(cx, name!("length"))?;
        position = options.get(cx, name!("position"))?;
    }
    let total = view_length(cx, args.get(cx, 1))?;
    let start = if offset.is_nullish() { 0 } else { require_size(cx, "offset", offset, total)? };
    let rest = total - start;
    let count = if length.is_nullish() { rest } else { require_size(cx, "length", length, rest)? };
    Ok((start..start + count, to_position(position)))
}

pub fn read(cx: &mut Context, args: Args) -> Result<Local> {
    let (channel, (range, position)) = (Channel::of(cx, args.get(cx, 0), "read")?, span(cx, args)?);
    let mut room = vec![0; range.len()];
    let count = channel.read(cx, &mut room, position)?;
    if let Some(bytes) = bytes_of(cx, args.get(cx, 1)) {
        bytes.slice(range.start..range.start + count).copy_from_slice(&room[..count]);
    }
    Ok(count.into())
}

pub fn write(cx: &mut Context, args: Args) -> Result<Local> {
    let (channel, data) = (Channel::of(cx, args.get(cx, 0), "write")?, args.get(cx, 1));
    let (bytes, position) = if let Some(string) = data.as_string() {
        (Encoding::of(cx, args.get(cx, 3))?.to_bytes(cx, string)?, to_position(args.get(cx, 2)))
    } else {
        let (range, position) = span(cx, args)?;
        (bytes_of(cx, data).map(|bytes| bytes.slice(range).to_vec()).unwrap_or_default(), position)
    };
    channel.write(cx, &bytes, position).map(|()| bytes.len().into())
}
