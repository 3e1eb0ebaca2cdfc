//! Handing compiled code's frames back to the interpreter.

use super::NativeTier;
use super::emit::{Location, Saved};
use super::graph::{Exit, Form, Inlined, Layout, Position, Reason};
use super::profile::Profile;
use super::unit::Unit;
use crate::heap::{Code, Heap, Value};
use crate::vm::frame::{Frame, Next};
use crate::vm::lowered::Lowered;
use crate::vm::operation::Operation;
use crate::vm::{Machine, Task};
use std::cell::Cell;
use std::fmt;

#[derive(Clone, Copy)]
pub enum Source {
    Held(Location, Form),
    /// One of the exit's objects.
    Object(usize),
}

/// An object that the code has not made.
pub struct Object<'gc> {
    pub layout: Layout<'gc>,
    pub fields: Box<[Source]>,
}

/// What the code holds across a poll, and a collection may move.
pub enum Root {
    Value(Location),
    /// A pointer that was loaded from an offset in its owner.
    Interior {
        location: Location,
        owner: Location,
        offset: i32,
    },
}

pub struct ExitPoint<'gc> {
    pub reason: Reason,
    pub at: Position,
    pub culprit: (Code<'gc>, *const Operation),
    slots: Box<[(u32, Source)]>,
    objects: Box<[Object<'gc>]>,
    frames: Box<[Inlined]>,
    pub roots: Box<[Root]>,
    pub hits: Cell<u32>,
    /// What the operations had met when they were compiled.
    fingerprint: [u64; 2],
}

impl<'gc> ExitPoint<'gc> {
    pub fn new(exit: &Exit<'gc>, slots: Box<[(u32, Source)]>, objects: Box<[Object<'gc>]>) -> Self {
        let Exit { reason, at, culprit, .. } = *exit;
        let (frames, roots, hits) = (exit.frames.as_slice().into(), Box::default(), Cell::new(0));
        let point =
            Self { reason, at, culprit, slots, objects, frames, roots, hits, fingerprint: [0; 2] };
        Self { fingerprint: point.present_fingerprint(), ..point }
    }

    fn operations(&self) -> [&Operation; 2] {
        // SAFETY: the unit keeps the code that the operations are in.
        unsafe { [&*self.at.operation, &*self.culprit.1] }
    }

    fn present_fingerprint(&self) -> [u64; 2] {
        self.operations().map(Operation::fingerprint)
    }

    pub fn has_taught_nothing(&self) -> bool {
        self.present_fingerprint() == self.fingerprint
    }
}

impl fmt::Display for ExitPoint<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ((code, operation), opcode) = (self.culprit, self.operations()[1].opcode.get());
        let (function, lowered) = (&code.function, Lowered::of(code).expect("it has run"));
        let point =
            function.locations.at(lowered.version_with(operation).offset_of(operation)).point;
        let place = function.source.line_column(point);
        let reason = match self.reason {
            Reason::Guard | Reason::Handover => "met something new",
            Reason::Unreached => "was reached for the first time",
            Reason::Assumption => "relied on a prototype or a variable that has changed",
        };
        write!(
            formatter,
            "{opcode:?} at {}:{}:{} {reason}",
            function.source.name, place.line, place.column
        )
    }
}

/// Compiled code's registers and native frame, while it waits for a stub.
struct Suspended<'a> {
    saved: &'a mut Saved,
    stack: *mut u64,
}

impl Suspended<'_> {
    fn place(&mut self, location: Location) -> Option<&mut u64> {
        match location {
            // SAFETY: the code spilled a node at that offset in its frame.
            Location::Spilled(offset) => {
                Some(unsafe { &mut *self.stack.byte_offset(offset as isize) })
            }
            _ => self.saved.register(location),
        }
    }

    fn read(&mut self, location: Location) -> u64 {
        match location {
            Location::Constant(bits) => bits,
            _ => *self.place(location).expect("nodes are kept in saved registers"),
        }
    }

    fn write(&mut self, location: Location, bits: u64) {
        *self.place(location).expect("nodes are kept in saved registers") = bits;
    }

    fn value<'gc>(
        &mut self,
        heap: &Heap<'gc>,
        exit: &ExitPoint<'gc>,
        source: Source,
        made: &mut [Option<Value<'gc>>],
    ) -> Value<'gc> {
        let (bits, form) = match source {
            Source::Held(location, form) => (self.read(location), form),
            Source::Object(position) if let Some(object) = made[position] => return object,
            Source::Object(position) => {
                let Object { layout, fields } = &exit.objects[position];
                let fields: Vec<_> =
                    fields.iter().map(|&field| self.value(heap, exit, field, made)).collect();
                return *made[position].insert(make(heap, *layout, &fields));
            }
        };
        match form {
            Form::Int => Value::int(bits as i32),
            Form::Boolean => Value::boolean(bits != 0),
            Form::Marker => Value::marker(bits as u32),
            Form::Wide => Value::number(bits.cast_signed() as f64),
            Form::Float => Value::number(f64::from_bits(bits)),
            // SAFETY: a node of any other form that a slot or a field holds is boxed, and nothing
            // has collected since it was computed.
            _ => unsafe { Value::from_bits(bits) },
        }
    }

    /// Makes the frames what the interpreter would have at an exit, and gives the innermost.
    ///
    /// # Safety
    /// The code must be at that exit, with its outermost frame at `slots`.
    unsafe fn restore<'gc>(
        &mut self,
        machine: &'gc Machine<'gc>,
        exit: &ExitPoint<'gc>,
        slots: *mut Value<'gc>,
    ) -> Frame<'gc> {
        let position = |at: Position| Next {
            operation: at.operation,
            slots: slots.wrapping_add(at.base as usize),
        };
        let mut made = vec![None; exit.objects.len()];
        // SAFETY: the code made sure of room for all of its frames as it was entered.
        unsafe {
            for &(slot, source) in &exit.slots {
                *slots.add(slot as usize) = self.value(&machine.heap, exit, source, &mut made);
            }
            for &Inlined { call, new_target } in &exit.frames {
                let new_target =
                    new_target.map_or(Value::UNDEFINED, |slot| *slots.add(slot as usize));
                machine.records.push(position(call.caller), call.count, call.finish, new_target);
            }
            Frame::at(position(exit.at), machine)
        }
    }
}

fn make<'gc>(heap: &Heap<'gc>, layout: Layout<'gc>, fields: &[Value<'gc>]) -> Value<'gc> {
    match layout {
        Layout::Object { shape, .. } => heap.new_filled_object(shape, fields).into(),
        Layout::Array { shape, capacity } => {
            let array = heap.new_array(shape, fields.len().max(capacity as usize));
            array.extend_dense(heap, fields.iter().copied());
            array.into()
        }
        Layout::Closure(code) => heap.new_closure(code, |index| fields[index]).into(),
        Layout::Cell => heap.new_cell(fields[0]).into(),
    }
}

/// Has the interpreter go on from an exit.
///
/// # Safety
/// The code must be at its exit of this number, with its native frame at `stack`.
pub unsafe extern "C-unwind" fn leave<'gc>(
    machine: &'gc Machine<'gc>,
    number: usize,
    unit: &Unit<'gc>,
    stack: *mut u64,
    saved: &mut Saved,
    slots: *mut Value<'gc>,
) {
    let exit = &unit.exits()[number];
    // SAFETY: the caller's promise.
    machine
        .position
        .set(unsafe { Suspended { saved, stack }.restore(machine, exit, slots) }.restart());
    if let Some(tier) = NativeTier::of(machine) {
        Profile::note_exit(tier, unit, exit);
    }
}

/// Polls. Says whether the code can go on, and otherwise has the interpreter do so.
///
/// # Safety
/// As for [`leave`].
pub unsafe extern "C-unwind" fn poll<'gc>(
    machine: &'gc Machine<'gc>,
    number: usize,
    unit: &Unit<'gc>,
    stack: *mut u64,
    saved: &mut Saved,
    slots: *mut Value<'gc>,
) -> u64 {
    Profile::note_poll(unit);
    if machine.polls_quietly() {
        return 1;
    }
    let (exit, mut code) = (&unit.exits()[number], Suspended { saved, stack });
    let outer_record = machine.records.current.get();
    // SAFETY: the caller's promise.
    let frame = unsafe { code.restore(machine, exit, slots) };
    // What the code holds goes above its frames, where a collection will update it.
    let first = machine.stack.index_of(slots) + unit.entry.extent() as usize;
    let top = machine.stack.slot(first + exit.roots.len());
    if !machine.stack.make_room(top) {
        machine.position.set(frame.restart());
        return 0;
    }
    for (index, root) in (first..).zip(&exit.roots) {
        if let Root::Value(location) = *root {
            // SAFETY: the node there is boxed.
            machine.stack.set(index, unsafe { Value::from_bits(code.read(location)) });
        }
    }
    // SAFETY: every value that the code holds is read back from the stack.
    if unsafe { frame.ask_with_top(top, Task::Poll, &[]).run() }.is_none() {
        machine.position.set(frame.unwind());
        return 0;
    }
    for (index, root) in (first..).zip(&exit.roots) {
        if let Root::Value(location) = *root {
            code.write(location, machine.stack.get(index).bits());
        }
    }
    for root in &exit.roots {
        if let Root::Interior { location, owner, offset } = *root {
            let field = (code.read(owner) as usize).wrapping_add_signed(offset as isize);
            // SAFETY: the owner is up to date, and the code loaded the pointer from this field of it.
            code.write(location, unsafe { *std::ptr::with_exposed_provenance::<u64>(field) });
        }
    }
    machine.records.current.set(outer_record);
    1
}
