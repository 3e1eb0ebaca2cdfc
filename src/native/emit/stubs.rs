//! Code that all of a machine's compiled functions share: the way in from Rust, and ways to call
//! Rust that keep every register, for paths too rare to plan around.

use super::prelude::*;
use super::registers::CANDIDATE_COUNT;
use crate::native::{exit, helpers};

/// Each takes the machine and up to three words, and gives one.
#[derive(Clone, Copy)]
pub enum Stub {
    Allocate,
    Barrier,
    Truncate,
    IsTruthy,
    StrictEqual,
    Flatten,
    UnitString,
    Lookup,
    /// These two also take the [`Saved`] registers and the frame.
    Poll,
    Exit,
}

impl Stub {
    const ALL: [Self; 10] = {
        use Stub::*;
        [
            Allocate,
            Barrier,
            Truncate,
            IsTruthy,
            StrictEqual,
            Flatten,
            UnitString,
            Lookup,
            Poll,
            Exit,
        ]
    };

    fn function(self) -> *const () {
        match self {
            Self::Allocate => helpers::rare::allocate as _,
            Self::Barrier => helpers::rare::barrier as _,
            Self::Truncate => helpers::rare::truncate as _,
            Self::IsTruthy => helpers::rare::is_truthy as _,
            Self::StrictEqual => helpers::rare::strict_equal as _,
            Self::Flatten => helpers::rare::string_unit as _,
            Self::UnitString => helpers::rare::unit_string as _,
            Self::Lookup => helpers::rare::look_up as _,
            Self::Poll => exit::poll as _,
            Self::Exit => exit::leave as _,
        }
    }
}

/// The allocatable registers, which are loaded from here again afterwards.
#[repr(C)]
pub struct Saved([u64; CANDIDATE_COUNT]);

impl Saved {
    pub fn register(&mut self, location: Location) -> Option<&mut u64> {
        let candidate = (0..CANDIDATE_COUNT).find(|&it| Location::of_candidate(it) == location)?;
        Some(&mut self.0[candidate])
    }
}

pub struct Stubs {
    /// Starts with the trampoline.
    placed: Placed,
    /// For each stub: where it starts if no float is in a register, and if any is.
    offsets: [[usize; 2]; Stub::ALL.len()],
}

impl Stubs {
    /// Gives none if the system refuses executable memory.
    pub fn new(space: &CodeSpace) -> Option<Self> {
        let mut out = Assembler::default();
        write_trampoline(&mut out);
        let mut offsets = [[0; 2]; Stub::ALL.len()];
        for stub in Stub::ALL {
            offsets[stub as usize] = [ALLOCATABLE.len(), CANDIDATE_COUNT].map(|saved| {
                let offset = out.offset();
                write_stub(&mut out, stub.function(), saved);
                offset
            });
        }
        Some(Self { placed: space.place(&out.finish())?, offsets })
    }

    /// Of the type [`Trampoline`](crate::vm::Trampoline).
    pub fn trampoline(&self) -> *const u8 {
        self.placed.address()
    }
}

fn write_trampoline(out: &mut Assembler) {
    out.enter_frame(&CALLEE_SAVED);
    out.copy(Bits64, MACHINE, ARGUMENTS[1]);
    out.constant(NUMBER, encoding::NUMBER.cast_signed());
    out.call_register(ARGUMENTS[2]);
    out.leave_frame(&CALLEE_SAVED);
}

fn write_stub(out: &mut Assembler, function: *const (), saved_count: usize) {
    let saved = || (0..saved_count).map(|it| (Location::of_candidate(it), STACK.at(it as i32 * 8)));
    let entry = out.enter_frame(&[]);
    for (register, place) in saved() {
        match register {
            Location::General(register) => out.store(Bits64, place, register),
            Location::Float(register) => out.store_float(Bits64, place, register),
            _ => unreachable!("candidates are registers"),
        }
    }
    out.copy(Bits64, ARGUMENTS[0], MACHINE);
    (0..3).for_each(|word| {
        out.load(Bits64, ARGUMENTS[1 + word], STUB_ARGUMENTS.plus(word as i32 * 8))
    });
    out.copy(Bits64, ARGUMENTS[4], STACK);
    out.copy(Bits64, ARGUMENTS[5], SLOTS);
    out.call(function);
    out.copy(Bits64, TEMPORARY, RESULT);
    for (register, place) in saved() {
        match register {
            Location::General(register) => out.load(Bits64, register, place),
            Location::Float(register) => out.load_float(Bits64, register, place),
            _ => unreachable!("candidates are registers"),
        }
    }
    let exit = out.leave_frame(&[]);
    [entry, exit].into_iter().for_each(|place| out.set_frame_size(place, size_of::<Saved>()));
}

/// A stub, and whether it must keep floats.
#[derive(Clone, Copy)]
pub struct StubCall(pub Stub, pub bool);

impl Emitter<'_, '_> {
    /// A call of a stub that suits the registers now in use, to be written later.
    pub(super) fn stub(&self, stub: Stub) -> StubCall {
        StubCall(stub, self.has_live_floats())
    }

    /// Leaves the result in the temporary.
    pub(super) fn call_stub(
        &mut self,
        StubCall(stub, keeps_floats): StubCall,
        arguments: &[Input],
    ) {
        for (word, &argument) in (0..).zip(arguments) {
            self.out.store(Bits64, STUB_ARGUMENTS.plus(word * 8), argument);
        }
        let offset = self.stubs.offsets[stub as usize][usize::from(keeps_floats)];
        let address = self.stubs.placed.address().wrapping_add(offset);
        self.out.constant(TEMPORARY, address.expose_provenance() as i64);
        self.out.call_register(TEMPORARY);
    }
}
