//! The console: its size, escape sequences, and raw mode, which is undone when the process ends.

use crate::host::reactor::{Reply, lock};
use crate::host::system::failure::Blame;
use crate::host::system::{descriptors, flag};
use crate::runtime::*;
use std::fs::File;
use std::io;
use std::sync::{Arc, Mutex};
use winapi_util::{AsHandleRef, HandleRef, console};

pub const MEMBERS: &[Member] = &[
    method("windowSize", 1, |cx, args| {
        descriptors::file(cx, args, 0).ok().and_then(|file| size(&*file)).into_value(cx)
    }),
    method("setRawMode", 2, |cx, args| {
        match flag(cx, args, 1) {
            true => descriptors::file(cx, args, 0).and_then(make_raw).or_throw(cx, "setRawMode")?,
            false => restore(),
        }
        Ok(Local::UNDEFINED)
    }),
];

// https://learn.microsoft.com/windows/console/setconsolemode
const PROCESSED_INPUT: u32 = 0x1;
const LINE_INPUT: u32 = 0x2;
const ECHO_INPUT: u32 = 0x4;
const VIRTUAL_TERMINAL_INPUT: u32 = 0x200;
const VIRTUAL_TERMINAL_PROCESSING: u32 = 0x4;

/// The console that is raw, and its mode before.
static ORIGINAL: Mutex<Option<(Arc<File>, u32)>> = Mutex::new(None);

/// Columns and rows.
pub fn size(screen: impl AsHandleRef) -> Option<(i32, i32)> {
    let details = console::screen_buffer_info(screen).ok()?;
    let window = details.window_rect();
    Some((details.size().0.into(), i32::from(window.bottom) - i32::from(window.top) + 1))
}

pub fn allow_escape_sequences() {
    for screen in [HandleRef::stdout(), HandleRef::stderr()] {
        // This fails for whatever is not a console.
        let mode = console::mode(&screen);
        let _ =
            mode.and_then(|mode| console::set_mode(&screen, mode | VIRTUAL_TERMINAL_PROCESSING));
    }
}

fn make_raw(keyboard: Arc<File>) -> io::Result<()> {
    let before = console::mode(&*keyboard)?;
    let raw = before & !(PROCESSED_INPUT | LINE_INPUT | ECHO_INPUT) | VIRTUAL_TERMINAL_INPUT;
    console::set_mode(&*keyboard, raw)?;
    lock(&ORIGINAL).get_or_insert((keyboard, before));
    Ok(())
}

pub fn restore() {
    if let Some((keyboard, mode)) = lock(&ORIGINAL).take() {
        // Nothing more can be done for a console that refuses.
        let _ = console::set_mode(&*keyboard, mode);
    }
}
