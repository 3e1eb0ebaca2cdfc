//! What the fields of an operation mean. Each opcode's row in the dispatch table says, and tracing,
//! jumps, the slots that an operation uses, and listings all follow from that.

use super::cache::Site;
use super::operation::{Operation, Source};
use crate::heap::{Code, Shape, Traced, Tracer, Value, VariableCell};
use std::ops::Range;

/// The meaning of `first`, `second` or `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Unused,
    /// A count, an index, or whatever else is not a slot.
    Number,
    /// A distance in bytes.
    Jump,
    Read,
    /// Read from wherever the operation's form says, which may be a constant.
    Operand,
    /// Written with the result.
    Result,
    /// The result, and after it another value.
    ResultAndMore,
    /// The result, and after it `this` if the operation is flagged.
    ResultOrMethod,
    /// Read, and perhaps written.
    Update,
    /// An iterator's two slots, which are read and written.
    State,
    /// An iterator's two slots, which are written.
    NewState,
    /// The start of slots up to `second`, which are written.
    Cleared,
    /// The start of three slots that are read.
    Three,
    /// The start of `second` slots that are read. The first may be written.
    Inputs,
    /// A callee, `this` unless the operation is flagged, and `second` arguments.
    Call,
    /// A constructor, `new.target` if the operation is flagged, and `second` arguments.
    New,
    /// A constructor, `new.target` if the operation is flagged, and an array.
    NewSpread,
    /// A generator's mode of resuming, after what it was sent.
    Resumed,
}

/// The meaning of `data`. Any of the pointers may be null, and all point at what is old.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    /// Nothing, or the second operand if the form says so.
    Plain,
    Constant,
    Shape,
    Cell,
    Code,
    Site,
    /// `second` distances, and then the default.
    Cases,
    /// The way into the native code that goes on after resuming, which the profile keeps alive.
    Native,
    /// The number of an instruction.
    Instruction,
}

pub struct Fields {
    pub first: Role,
    pub second: Role,
    pub target: Role,
    pub data: Data,
    /// The next operation is not reached from this one.
    pub ends: bool,
}

impl Fields {
    pub const NONE: Self = Self {
        first: Role::Unused,
        second: Role::Unused,
        target: Role::Unused,
        data: Data::Plain,
        ends: false,
    };
}

impl Operation {
    pub fn roles(&self) -> [(Role, u32); 3] {
        let fields = self.opcode.get().fields();
        [
            (fields.first, self.first),
            (fields.second, self.second.get()),
            (fields.target, self.target.get()),
        ]
    }

    /// The slots that a field stands for: two ranges that are read, and one that is written.
    fn slots_of(&self, role: Role, slot: u32) -> [Range<u32>; 3] {
        let (count, flag) = (self.second.get(), u32::from(self.form.is_flagged()));
        let from = |offset: u32, length: u32| slot + offset..slot + offset + length;
        let none = || 0..0;
        match role {
            Role::Unused | Role::Number | Role::Jump => [none(), none(), none()],
            Role::Operand if !matches!(self.form.second(), Source::Slot | Source::Top) => {
                [none(), none(), none()]
            }
            Role::Read | Role::Operand => [from(0, 1), none(), none()],
            Role::Result => [none(), none(), from(0, 1)],
            Role::ResultAndMore | Role::NewState => [none(), none(), from(0, 2)],
            Role::ResultOrMethod => [none(), none(), from(0, 1 + flag)],
            Role::Update => [from(0, 1), none(), from(0, 1)],
            Role::State => [from(0, 2), none(), from(0, 2)],
            Role::Cleared => [none(), none(), slot..count],
            Role::Three => [from(0, 3), none(), none()],
            Role::Inputs => [from(0, count), none(), from(0, count.min(1))],
            Role::Call => [from(0, 2 - flag), from(2, count), none()],
            Role::New => [from(0, 1 + flag), from(2, count), none()],
            Role::NewSpread => [from(0, 2 + flag), none(), none()],
            Role::Resumed => [slot - 1..slot + 1, none(), none()],
        }
    }

    /// The slots that the operation's fields say that it reads.
    pub fn for_each_read(&self, mut visit: impl FnMut(u32)) {
        for (role, slot) in self.roles() {
            let [first, second, _] = self.slots_of(role, slot);
            first.chain(second).for_each(&mut visit);
        }
    }

    pub fn for_each_write(&self, mut visit: impl FnMut(u32)) {
        for (role, slot) in self.roles() {
            let [.., written] = self.slots_of(role, slot);
            written.for_each(&mut visit);
        }
    }

    pub fn result_slot(&self) -> Option<u32> {
        let role = self.opcode.get().fields().target;
        matches!(role, Role::Result | Role::ResultAndMore | Role::ResultOrMethod)
            .then(|| self.target.get())
    }

    /// The distance of the operation's one jump.
    pub fn distance(&self) -> Option<u32> {
        self.roles().into_iter().find(|&(role, _)| role == Role::Jump).map(|(_, distance)| distance)
    }

    fn pointer(&self, kind: Data) -> Option<usize> {
        let address = self.data.get() as usize;
        (self.opcode.get().fields().data == kind && address != 0).then_some(address)
    }
}

// SAFETY, for each of these: `data` holds what the opcode's row says, and the lowered code that the
// operation is borrowed from traces it.
impl<'gc> Operation {
    pub fn constant(&'gc self) -> Option<Value<'gc>> {
        self.pointer(Data::Constant).map(|bits| unsafe { Value::from_bits(bits as u64) })
    }

    pub fn shape(&'gc self) -> Option<Shape<'gc>> {
        self.pointer(Data::Shape).map(|address| unsafe { Shape::from_address(address) })
    }

    pub fn cell(&'gc self) -> Option<VariableCell<'gc>> {
        self.pointer(Data::Cell).map(|address| unsafe { VariableCell::from_address(address) })
    }

    pub fn code(&'gc self) -> Option<Code<'gc>> {
        self.pointer(Data::Code).map(|address| unsafe { Code::from_address(address) })
    }

    pub fn site(&'gc self) -> Option<&'gc Site<'gc>> {
        self.pointer(Data::Site)
            .map(|address| unsafe { &*std::ptr::with_exposed_provenance(address) })
    }

    /// The shapes that the operation has met, and that objects may still have.
    pub fn shapes(&'gc self) -> impl Iterator<Item = Shape<'gc>> {
        let own = self.shape().filter(|shape| !shape.is_retired());
        own.into_iter().chain(self.site().into_iter().flat_map(Site::shapes))
    }

    /// Visits what `data` points at, unless the lowered code has that in a list of its own.
    pub(super) fn trace(&self, tracer: &mut impl Tracer<'gc>) {
        // SAFETY: the operation outlives this call, and nothing that it lends is kept.
        let this: &'gc Self = unsafe { &*std::ptr::from_ref(self) };
        (this.shape(), (this.cell(), this.code())).trace(tracer);
    }

    /// Differs whenever the operation has met something new.
    pub fn fingerprint(&self) -> u64 {
        let feedback = self.feedback.get() - super::operation::Feedback::HAS_ENTRY;
        let summary =
            [self.opcode.get() as u8, feedback.bits(), u8::from(self.detail.get() == u8::MAX), 0];
        let learnt = self.site().map_or(self.data.get(), |site| site.changes().into());
        learnt.rotate_left(32) ^ u64::from(u32::from_le_bytes(summary))
    }
}
