//! Calls a pattern's machine code, and keeps its state while it waits for an answer.

use super::{Code, Request};
use crate::base::text::Text;

/// Few searches need more entries than this.
const INITIAL_ENTRIES: usize = 256;

/// What to do on backtracking.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Entry {
    /// The address of the code that does it.
    pub handler: usize,
    pub first: u32,
    pub second: u32,
}

/// The backtrack stack. Its first entry is for when an attempt has no choices left.
#[derive(Default)]
pub struct Stack(Vec<Entry>);

impl Stack {
    /// Frees a stack that has grown larger than this.
    pub fn shrink_to(&mut self, entries: usize) {
        if self.0.len() > entries {
            self.0 = Vec::new();
        }
    }

    #[cold]
    fn grow(&mut self, needed: usize, most: usize) {
        let length = (2 * needed).max(INITIAL_ENTRIES).min(most).max(needed);
        self.0.reserve_exact(length - self.0.len());
        self.0.resize(length, Entry::default());
    }
}

/// All that the code is given, and all that it leaves. It keeps nothing else between calls.
#[repr(C)]
pub(super) struct Frame {
    pub text: *const u8,
    pub length: usize,
    pub position: usize,
    /// The last position to start an attempt at.
    pub last: usize,
    /// Where to go on, or zero to start.
    pub resume: usize,
    /// How many bytes above the first entry the top one is.
    pub height: usize,
    pub has_failed: u32,
    /// An index into [`Code::requests`].
    pub request: u32,
    pub floor: usize,
    pub count: usize,
    pub registers: *mut u32,
    pub stack: *mut Entry,
    /// A round asks for room if the top entry is above this.
    pub ceiling: *mut Entry,
    pub work_left: isize,
}

/// One run of the code, over the starting positions of a window.
///
/// Until it is done or dropped, nothing else may change the registers or the stack that it uses.
pub struct Activation<'a> {
    code: &'a Code,
    frame: Frame,
}

impl<'a> Activation<'a> {
    #[inline(always)]
    pub fn new(code: &'a Code, text: Text<'a>, first: usize, last: usize) -> Self {
        let (units, is_wide) = match text {
            Text::Latin1(units) => (units.as_ptr(), false),
            Text::Utf16(units) => (units.as_ptr().cast(), true),
        };
        let length = text.len();
        assert!(is_wide == code.is_wide && first <= last && last <= length);
        assert!(length < u32::MAX as usize);
        let frame = Frame {
            text: units,
            length,
            position: first,
            last,
            resume: 0,
            height: 0,
            has_failed: 0,
            request: 0,
            floor: 0,
            count: 0,
            registers: std::ptr::null_mut(),
            stack: std::ptr::null_mut(),
            ceiling: std::ptr::null_mut(),
            work_left: 0,
        };
        Self { code, frame }
    }

    #[inline(always)]
    pub fn position(&self) -> usize {
        self.frame.position
    }

    /// How many entries have been pushed.
    #[inline(always)]
    pub fn height(&self) -> usize {
        self.frame.height / size_of::<Entry>()
    }

    /// Gives the position that was asked for, or none to backtrack.
    pub fn answer(&mut self, position: Option<usize>) {
        self.frame.has_failed = position.is_none().into();
        self.frame.position = position.unwrap_or(0);
        assert!(self.frame.position <= self.frame.length);
    }

    /// Runs the code until its next request.
    #[inline(always)]
    pub fn resume(
        &mut self,
        registers: &mut [u32],
        stack: &mut Stack,
        max_entries: usize,
        work_left: &mut isize,
    ) -> Request {
        let code = self.code;
        assert!(registers.len() >= code.register_count);
        let reserved = code.unmeasured_entries + 1;
        if stack.0.len() < self.height() + reserved {
            stack.grow(self.height() + reserved, max_entries + reserved);
        }
        let frame = &mut self.frame;
        frame.registers = registers.as_mut_ptr();
        frame.stack = stack.0.as_mut_ptr();
        frame.ceiling = frame.stack.wrapping_add(max_entries.min(stack.0.len() - reserved));
        frame.work_left = *work_left;
        // SAFETY: `compile` placed a whole function of this type, which lives as long as `code`.
        // It reads the text only below `length`, at the width that `new` checked, from positions
        // that `new` and `answer` checked. It names no register past `register_count`. Each loop
        // in it starts by comparing the top entry with `ceiling`, and it pushes no more than
        // `unmeasured_entries` until the next, for which there is room. The addresses that it jumps
        // to are its own: the `Search` that resumes it has sole use of the stack and registers.
        unsafe {
            let function: crate::machine_code::entry_type!(fn(&mut Frame)) =
                std::mem::transmute(code.placed.address());
            function(frame);
        }
        *work_left = frame.work_left;
        code.requests[frame.request as usize]
    }
}
