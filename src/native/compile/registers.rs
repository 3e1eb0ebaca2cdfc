//! Which slots are in registers, and what is known about them, from one label or call to the next.
//!
//! A result stays in its register, unboxed, until something needs it in the frame. Most temporaries
//! are dead before then.

use super::prelude::*;
use crate::heap::ElementKind;
use smallvec::SmallVec;

/// Beyond this many, the slot that was used longest ago is forgotten.
const MAX_TRACKED: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Place<'gc> {
    Frame,
    Boxed(Register),
    /// An int32, with the upper half clear.
    Int(Register),
    /// An integer of up to 53 bits.
    Wide(Register),
    Double(FloatRegister),
    Constant(Value<'gc>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fact {
    Unknown,
    Int,
    String,
    Object,
    /// An object that has the shape at this address.
    Shaped(usize),
    Typed(ElementKind),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Tracked<'gc> {
    pub slot: u32,
    pub place: Place<'gc>,
    pub fact: Fact,
    /// Whether the frame has yet to be given this value.
    pub is_dirty: bool,
}

impl Tracked<'_> {
    fn register(&self) -> Option<Register> {
        match self.place {
            Place::Boxed(register) | Place::Int(register) | Place::Wide(register) => Some(register),
            _ => None,
        }
    }
}

pub type Snapshot<'gc> = SmallVec<[Tracked<'gc>; 4]>;

/// In order of use, latest last. Slots that hold the same value may share a register.
#[derive(Default)]
pub struct Registers<'gc>(Vec<Tracked<'gc>>);

impl<'gc> Registers<'gc> {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Forgets the temporaries that are dead.
    pub fn forget_from(&mut self, first_dead: u32) {
        self.0.retain(|tracked| tracked.slot < first_dead);
    }

    pub fn forget(&mut self, slot: u32) {
        self.0.retain(|tracked| tracked.slot != slot);
    }

    /// For after anything that could have changed an object.
    pub fn forget_shapes(&mut self) {
        for tracked in self.0.iter_mut().filter(|tracked| matches!(tracked.fact, Fact::Shaped(_))) {
            tracked.fact = Fact::Object;
        }
    }

    /// For after a call, which leaves nothing in registers, though the frame's values are the same.
    pub fn forget_places(&mut self) {
        self.forget_shapes();
        for tracked in &mut self.0 {
            debug_assert!(!tracked.is_dirty);
            if let Place::Int(_) = tracked.place {
                tracked.fact = Fact::Int;
            }
            if !matches!(tracked.place, Place::Constant(_)) {
                tracked.place = Place::Frame;
            }
        }
    }

    pub fn get(&self, slot: u32) -> Tracked<'gc> {
        let known = self.0.iter().rev().find(|tracked| tracked.slot == slot);
        known.copied().unwrap_or(Tracked {
            slot,
            place: Place::Frame,
            fact: Fact::Unknown,
            is_dirty: false,
        })
    }

    pub fn dirty(&self) -> Snapshot<'gc> {
        self.0.iter().filter(|tracked| tracked.is_dirty).copied().collect()
    }

    pub fn in_registers(&self) -> Snapshot<'gc> {
        self.0
            .iter()
            .filter(|tracked| !matches!(tracked.place, Place::Frame | Place::Constant(_)))
            .copied()
            .collect()
    }
}

impl<'gc> Compiler<'gc, '_> {
    /// Records a slot's new state, as the latest used.
    pub(super) fn track(&mut self, tracked: Tracked<'gc>) {
        self.registers.forget(tracked.slot);
        self.registers.0.push(tracked);
        if self.registers.0.len() > MAX_TRACKED {
            let oldest = self.registers.0[0].slot;
            self.write_back_where(|tracked| tracked.slot == oldest);
            self.registers.0.remove(0);
        }
    }

    /// Records what a guard has proved about a slot, and about its copies.
    pub(super) fn learn(&mut self, slot: u32, fact: Fact) {
        let tracked = self.registers.get(slot);
        let is_copy = |other: &Tracked<'gc>| {
            other.slot == slot || (other.place == tracked.place && tracked.register().is_some())
        };
        self.registers
            .0
            .iter_mut()
            .filter(|other| is_copy(other))
            .for_each(|other| other.fact = fact);
    }

    /// Gives a slot a new value.
    pub(super) fn assign(&mut self, slot: u32, place: Place<'gc>, fact: Fact) {
        self.track(Tracked { slot, place, fact, is_dirty: true });
    }

    /// A register that no slot is in. Freeing one uses `C`.
    pub(super) fn allocate(&mut self) -> Register {
        let last_use = |register: &Register| {
            self.registers.0.iter().rposition(|tracked| tracked.register() == Some(*register))
        };
        let register = ALLOCATABLE.into_iter().min_by_key(last_use).expect("there are registers");
        self.evict(|tracked| tracked.register() == Some(register));
        register
    }

    pub(super) fn allocate_float(&mut self) -> FloatRegister {
        let last_use = |register: &FloatRegister| {
            self.registers.0.iter().rposition(|tracked| tracked.place == Place::Double(*register))
        };
        let register = allocatable_floats().min_by_key(last_use).expect("there are registers");
        self.evict(|tracked| tracked.place == Place::Double(register));
        register
    }

    fn evict(&mut self, is_evicted: impl Fn(&Tracked<'gc>) -> bool) {
        self.write_back_where(&is_evicted);
        for tracked in self.registers.0.iter_mut().filter(|tracked| is_evicted(tracked)) {
            if let Place::Int(_) = tracked.place {
                tracked.fact = Fact::Int;
            }
            tracked.place = Place::Frame;
        }
    }

    /// Brings the frame up to date. Uses `C`.
    pub(super) fn write_back(&mut self) {
        self.write_back_below(u32::MAX);
    }

    pub(super) fn write_back_below(&mut self, end: u32) {
        self.write_back_where(|tracked| tracked.slot < end);
    }

    fn write_back_where(&mut self, is_wanted: impl Fn(&Tracked<'gc>) -> bool) {
        for position in 0..self.registers.0.len() {
            let tracked = self.registers.0[position];
            if tracked.is_dirty && is_wanted(&tracked) {
                self.store_value(layout::slot(tracked.slot), tracked.place);
                self.registers.0[position].is_dirty = false;
            }
        }
    }

    /// Stores a value that is in a register or is a constant. Uses `C`.
    pub(super) fn store_value(&mut self, address: Address, place: Place<'gc>) {
        match place {
            Place::Constant(value) if value.has_tag(Tag::Immediate) && !value.is_marker() => {
                self.out.store(Bits64, address, value.bits() as i32);
            }
            _ => {
                let boxed = self.box_into(C, place);
                self.out.store(Bits64, address, boxed);
            }
        }
    }

    /// The register with a value's boxed form: its own, or else `scratch`.
    pub(super) fn box_into(&mut self, scratch: Register, place: Place<'gc>) -> Register {
        match place {
            Place::Frame => unreachable!("the slot has been loaded"),
            Place::Boxed(register) => return register,
            Place::Constant(value) => self.out.constant(scratch, value.bits()),
            Place::Int(register) => self.out.sum(scratch, register, NUMBER),
            Place::Double(register) => self.box_double(scratch, register),
            Place::Wide(register) => {
                let (is_large, done) = (self.out.label(), self.out.label());
                self.out.sign_extend(scratch, register);
                self.out.operate(Operator::Compare, Bits64, scratch, register);
                self.out.jump_if(NotEqual, is_large);
                self.out.copy(Bits32, scratch, register);
                self.out.operate(Operator::Or, Bits64, scratch, NUMBER);
                self.out.jump(done);
                self.out.bind(is_large);
                self.out.float_from_integer(Bits64, FLOAT_C, register);
                self.box_double(scratch, FLOAT_C);
                self.out.bind(done);
            }
        }
        scratch
    }

    fn box_double(&mut self, target: Register, source: FloatRegister) {
        self.out.float_to_bits(target, source);
        self.out.operate(Operator::Subtract, Bits64, target, NUMBER);
    }

    /// Puts a slot back in the place that it had before a call. Uses `C`.
    pub(super) fn restore(&mut self, Tracked { slot, place, .. }: Tracked<'gc>) {
        let address = layout::slot(slot);
        match place {
            Place::Frame | Place::Constant(_) => {}
            Place::Boxed(register) => self.out.load(Bits64, register, address),
            Place::Int(register) => self.out.load(Bits32, register, address),
            Place::Double(register) => {
                self.out.load(Bits64, C, address);
                self.out.operate(Operator::Add, Bits64, C, NUMBER);
                self.out.float_from_bits(register, C);
            }
            Place::Wide(register) => {
                let done = self.out.label();
                self.out.load(Bits64, C, address);
                self.out.sign_extend(register, C);
                self.out.operate(Operator::Compare, Bits64, C, NUMBER);
                self.out.jump_if(AboveOrEqual, done);
                self.out.operate(Operator::Add, Bits64, C, NUMBER);
                self.out.float_from_bits(FLOAT_C, C);
                self.out.float_truncate(register, FLOAT_C, done);
                self.out.bind(done);
            }
        }
    }
}
