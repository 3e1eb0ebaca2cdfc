//! The general meaning of each instruction.

use super::{Context, Local, Result};
use crate::vm::Task;

pub(super) fn perform(cx: &mut Context, _: Task, _: [Local; 4]) -> Result<Local> {
    cx.poll().map(|()| Local::UNDEFINED)
}
