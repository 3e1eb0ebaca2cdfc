//! `console`.

use super::inspect::{self, InspectOptions};
use super::{Stream, output};
use crate::runtime::*;

pub static CONSOLE: Intrinsic = Intrinsic::object(&[method("log", 0, log).enumerable()]);

pub fn log(cx: &mut Context, args: Args) -> Result<Local> {
    let line = inspect::format(cx, &args.rest(cx, 0), &InspectOptions::default())?;
    output::write_line(cx, Stream::Output, &line).map(|()| Local::UNDEFINED)
}
