//! Runs a pattern's machine code once it is hot, and does for it what it cannot do itself.

use super::input::Unit;
use super::{Native, Outcome, RETAINED_ENTRIES, Result, Search, Stop, WORK_PER_POLL, Window};
use crate::machine_code::CodeSpace;
use crate::regexp::native::{self, Activation, Code, Request, Stack};

/// A pattern is hot once interpreting it has taken about as long as compiling it would.
const BASE_HEAT: usize = 12_000;
const HEAT_PER_INSTRUCTION: usize = 200;
/// Starting the interpreter takes time that is not counted as work.
const HEAT_PER_WINDOW: usize = 40;

#[derive(Default)]
pub(super) struct Workspace {
    mode: Native,
    space: CodeSpace,
    stack: Stack,
}

impl Workspace {
    pub(super) fn new(mode: Native) -> Self {
        Self { mode, ..Self::default() }
    }
}

impl<'a, U: Unit> Search<'a, U> {
    #[inline(always)]
    pub(super) fn run_or_interpret(&mut self, window: Window) -> Result<Outcome> {
        match self.codes.for_width(U::IS_WIDE).code.get() {
            Some(Some(code)) => self.run(code, window),
            Some(None) => self.interpret(window),
            None => self.warm_up(window),
        }
    }

    #[inline(never)]
    fn warm_up(&mut self, window: Window) -> Result<Outcome> {
        let (slot, workspace) = (self.codes.for_width(U::IS_WIDE), &self.state.native);
        let is_hot = match workspace.mode {
            Native::Never => false,
            Native::WhenHot => {
                slot.heat.get() > BASE_HEAT + HEAT_PER_INSTRUCTION * self.program.code.len()
            }
            Native::AtFirstUse => true,
        };
        if is_hot {
            slot.code.get_or_init(|| native::compile(self.program, U::IS_WIDE, &workspace.space));
            return self.run_or_interpret(window);
        }
        let before = self.state.work_left;
        let outcome = self.interpret(window);
        // A poll on the way has added to what is left.
        let work = (before - self.state.work_left).rem_euclid(WORK_PER_POLL as isize) as usize;
        let passed = window.last - window.first;
        slot.heat.update(|heat| heat.saturating_add(HEAT_PER_WINDOW + work + passed / 8));
        outcome
    }

    #[inline(always)]
    fn run(&mut self, code: &'a Code, window: Window) -> Result<Outcome> {
        let mut activation =
            Activation::new(code, U::text(self.input.0), window.first, window.last);
        match self.resume(&mut activation) {
            Request::Matched => Ok(Outcome::Matched),
            Request::Exhausted => Ok(Outcome::NoneBefore(activation.position())),
            request => {
                let outcome = self.serve(&mut activation, request);
                self.state.native.stack.shrink_to(RETAINED_ENTRIES);
                outcome
            }
        }
    }

    #[inline(always)]
    fn resume(&mut self, activation: &mut Activation<'a>) -> Request {
        let max_entries = self.state.max_entries();
        let super::Matcher { registers, native, work_left, .. } = &mut *self.state;
        activation.resume(registers, &mut native.stack, max_entries, work_left)
    }

    /// Answers requests until the code is done.
    #[inline(never)]
    fn serve(&mut self, activation: &mut Activation<'a>, mut request: Request) -> Result<Outcome> {
        loop {
            let position = activation.position();
            match request {
                Request::Matched => return Ok(Outcome::Matched),
                Request::Exhausted => return Ok(Outcome::NoneBefore(position)),
                Request::Poll => self.poll_as_due()?,
                Request::Room if activation.height() > self.state.max_entries() => {
                    return Err(Stop::TooComplex);
                }
                // Resuming makes the room.
                Request::Room => {}
                Request::Span { class, max } => {
                    let (end, _) =
                        self.span(&self.program.classes[class as usize], position, max)?;
                    activation.answer(Some(end));
                }
                Request::Backreference { group, direction, folding } => {
                    activation.answer(self.backreference(group, position, direction, folding)?);
                }
            }
            request = self.resume(activation);
        }
    }
}
