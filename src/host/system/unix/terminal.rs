//! Terminals: their size and raw mode, which is undone however the process ends.

use super::signals::{Chore, set_chore};
use crate::host::reactor::{Reply, lock};
use crate::host::system::failure::Blame;
use crate::host::system::{descriptors, flag};
use crate::runtime::*;
use rustix::termios::{
    ControlModes, InputModes, LocalModes, OptionalActions, SpecialCodeIndex, Termios, tcgetattr,
    tcgetwinsize, tcsetattr,
};
use std::fs::File;
use std::io;
use std::sync::{Arc, Mutex};

pub const MEMBERS: &[Member] = &[
    method("windowSize", 1, |cx, args| {
        let size = descriptors::file(cx, args, 0).ok().and_then(|file| tcgetwinsize(file).ok());
        size.map(|size| (u32::from(size.ws_col), u32::from(size.ws_row))).into_value(cx)
    }),
    method("setRawMode", 2, |cx, args| {
        let changed = match flag(cx, args, 1) {
            true => descriptors::file(cx, args, 0).and_then(make_raw),
            false => {
                restore();
                Ok(())
            }
        };
        set_chore(Chore::Terminal, lock(&ORIGINAL).is_some());
        changed.or_throw(cx, "setRawMode").map(|()| Local::UNDEFINED)
    }),
];

/// The terminal that is raw, and how it was before.
static ORIGINAL: Mutex<Option<(Arc<File>, Termios)>> = Mutex::new(None);

/// Output is left as it is, so that a newline still returns the carriage.
fn make_raw(terminal: Arc<File>) -> io::Result<()> {
    let before = tcgetattr(&terminal)?;
    let mut modes = before.clone();
    modes.input_modes -= InputModes::BRKINT
        | InputModes::ICRNL
        | InputModes::INPCK
        | InputModes::ISTRIP
        | InputModes::IXON;
    modes.control_modes |= ControlModes::CS8;
    modes.local_modes -=
        LocalModes::ECHO | LocalModes::ICANON | LocalModes::IEXTEN | LocalModes::ISIG;
    modes.special_codes[SpecialCodeIndex::VMIN] = 1;
    modes.special_codes[SpecialCodeIndex::VTIME] = 0;
    tcsetattr(&terminal, OptionalActions::Drain, &modes)?;
    lock(&ORIGINAL).get_or_insert((terminal, before));
    Ok(())
}

pub fn restore() {
    if let Some((terminal, modes)) = lock(&ORIGINAL).take() {
        // Nothing more can be done for a terminal that refuses.
        let _ = tcsetattr(terminal, OptionalActions::Now, &modes);
    }
}
