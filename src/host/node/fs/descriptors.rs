//! The files that a script has open. It can name only those and the three standard streams.

use super::failure::{BAD_DESCRIPTOR, OrThrow};
use crate::host::{Stream, errors, output};
use crate::runtime::*;
use foldhash::HashMap;
use std::cell::RefCell;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::rc::Rc;

const FIRST_NUMBER: i64 = 3;

#[derive(Default)]
struct OpenFiles(RefCell<HashMap<i64, Rc<File>>>);

pub enum Channel {
    Input,
    Output(Stream),
    File(Rc<File>),
}

fn bad_descriptor<T>() -> io::Result<T> {
    Err(io::Error::from_raw_os_error(BAD_DESCRIPTOR))
}

fn to_number(cx: &mut Context, value: Local) -> Result<i64> {
    errors::require_integer(cx, "fd", value, 0..=i32::MAX.into())
}

pub fn register(cx: &Context, file: File) -> i64 {
    let open = cx.extension::<OpenFiles>();
    let (mut files, mut number) = (open.0.borrow_mut(), FIRST_NUMBER);
    while files.contains_key(&number) {
        number += 1;
    }
    files.insert(number, file.into());
    number
}

/// The standard streams stay open.
pub fn close(cx: &mut Context, value: Local) -> Result<()> {
    let number = to_number(cx, value)?;
    match cx.extension::<OpenFiles>().0.borrow_mut().remove(&number) {
        None if number >= FIRST_NUMBER => bad_descriptor().or_throw(cx, "close", &[]),
        _ => Ok(()),
    }
}

/// Works at a position, if one is given, and then goes back to where the file was.
fn at<T>(
    mut file: &File,
    position: Option<u64>,
    work: impl FnOnce(&File) -> io::Result<T>,
) -> io::Result<T> {
    let Some(position) = position else { return work(file) };
    let before = file.stream_position()?;
    file.seek(SeekFrom::Start(position))?;
    let result = work(file);
    file.seek(SeekFrom::Start(before)).and(result)
}

impl Channel {
    /// `call` is the system call to blame if the descriptor is not open.
    pub fn of(cx: &mut Context, descriptor: Local, call: &str) -> Result<Self> {
        Ok(match to_number(cx, descriptor)? {
            0 => Self::Input,
            1 => Self::Output(Stream::Output),
            2 => Self::Output(Stream::Error),
            number => {
                let file = cx.extension::<OpenFiles>().0.borrow().get(&number).cloned();
                Self::File(file.map_or_else(bad_descriptor, Ok).or_throw(cx, call, &[])?)
            }
        })
    }

    pub fn read(&self, cx: &Context, room: &mut [u8], position: Option<u64>) -> Result<usize> {
        let count = match self {
            Self::Input => {
                output::try_flush(cx)?;
                output::patiently(|| io::stdin().read(room))
            }
            Self::Output(_) => bad_descriptor(),
            Self::File(file) => {
                at(file, position, |mut file| output::patiently(|| file.read(room)))
            }
        };
        count.or_throw(cx, "read", &[])
    }

    pub fn write(&self, cx: &Context, bytes: &[u8], position: Option<u64>) -> Result<()> {
        let written = match self {
            Self::Input => bad_descriptor(),
            Self::Output(stream) => return output::write(cx, *stream, bytes),
            Self::File(file) => {
                // The file may be standard output by another name.
                output::try_flush(cx)?;
                at(file, position, |mut file| file.write_all(bytes))
            }
        };
        written.or_throw(cx, "write", &[])
    }

    pub fn metadata(&self) -> io::Result<Metadata> {
        match self {
            Self::Input => std::fs::metadata("/dev/stdin"),
            Self::Output(Stream::Output) => std::fs::metadata("/dev/stdout"),
            Self::Output(Stream::Error) => std::fs::metadata("/dev/stderr"),
            Self::File(file) => file.metadata(),
        }
    }
}
