//! Where a step ends, as calls begin and end and async functions wait.

use crate::heap::Persistent;
use crate::inspect::steps::{Kind, leaving};
use crate::runtime::Context;

/// How a paused program carries on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resume {
    /// Until something else pauses it.
    Continue,
    /// To the next statement, in any function.
    StepInto,
    /// To the next statement of this function, past any calls and any `await`.
    StepOver,
    /// Until this function has returned to its caller.
    StepOut,
    /// For one instruction.
    StepInstruction,
    /// Not at all: it exits with status 1.
    Quit,
}

#[derive(Default)]
pub(super) enum Goal {
    #[default]
    None,
    Instruction,
    Stop,
    /// A stop in the frame at this depth or further out. `is_leaving` passes over that frame's own.
    Frame {
        depth: usize,
        is_leaving: bool,
    },
    /// Any instruction of the frame at this depth or further out.
    Caller {
        depth: usize,
    },
    /// A `Frame`, once this coroutine has been resumed.
    Resumption {
        coroutine: Persistent,
        is_leaving: bool,
    },
}

impl Goal {
    pub fn new(cx: &Context, resume: Resume) -> Self {
        let depth = cx.machine().depth();
        match resume {
            Resume::Continue | Resume::Quit => Self::None,
            Resume::StepInstruction => Self::Instruction,
            Resume::StepInto => Self::Stop,
            Resume::StepOver => Self::Frame { depth, is_leaving: false },
            Resume::StepOut => Self::Frame { depth, is_leaving: true },
        }
    }

    /// Whether the step ends before the instruction that is about to run.
    pub fn is_reached(&mut self, cx: &Context, is_stop: bool) -> bool {
        let machine = cx.machine();
        if let Self::Resumption { coroutine, is_leaving } = self {
            let frame = machine.current_frame();
            let has_started = frame.code.function.can_suspend() && frame.offset() > 0;
            if has_started && cx.heap().persisted(coroutine) == Some(frame.coroutine()) {
                *self = Self::Frame { depth: machine.depth(), is_leaving: *is_leaving };
            }
        }
        match *self {
            Self::None | Self::Resumption { .. } => false,
            Self::Instruction => true,
            Self::Stop => is_stop,
            Self::Caller { depth } => machine.depth() <= depth,
            Self::Frame { depth, is_leaving } => {
                is_stop && machine.depth() + usize::from(is_leaving) <= depth
            }
        }
    }

    /// Follows the frame that is being stepped, if the next instruction leaves it.
    pub fn follow(&mut self, cx: &Context) {
        let Self::Frame { depth, is_leaving } = *self else { return };
        let (frame, current) = (cx.machine().current_frame(), cx.machine().depth());
        if current > depth {
            return;
        }
        *self = match leaving(frame.instruction()) {
            None => return,
            Some(Kind::Await) => {
                Self::Resumption { coroutine: cx.heap().persist(frame.coroutine()), is_leaving }
            }
            // Nothing lies beneath, so the step ends in whatever the event loop runs next.
            Some(_) if current == 1 => Self::Stop,
            Some(_) if is_leaving => Self::Caller { depth: current - 1 },
            Some(_) => Self::Frame { depth: current - 1, is_leaving: false },
        };
    }
}
