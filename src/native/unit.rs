//! One piece of compiled code, and all that it keeps alive.

use super::emit::Emitted;
use super::exit::ExitPoint;
use super::graph::{Graph, Layout};
use crate::heap::{Code, Shape, Traced, Tracer, Validity, Value};
use crate::machine_code::{CodeSpace, Placed};
use crate::vm::lowered::Lowered;
use crate::vm::operation::NativeStart;
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

pub struct Unit<'gc> {
    pub code: Code<'gc>,
    pub lowered: &'gc Lowered<'gc>,
    /// The operation that it starts at, unless it is for a call.
    pub start: Option<usize>,
    pub entry: NativeStart,
    /// Counts down the polls that fall in quick code.
    pub polls_to_improve: Cell<Option<u32>>,
    /// How many more failed guards it will put up with.
    pub patience: Cell<i64>,
    /// Falls when anything that the code takes for granted changes.
    validity: Rc<Validity>,
    body: OnceCell<Body<'gc>>,
}

struct Body<'gc> {
    placed: Placed,
    exits: Vec<ExitPoint<'gc>>,
    pinned: Pinned<'gc>,
}

#[derive(Default)]
struct Pinned<'gc> {
    values: Vec<Value<'gc>>,
    shapes: Vec<Shape<'gc>>,
    code: Vec<Code<'gc>>,
    validities: Vec<Rc<Validity>>,
}

/// The only source of the addresses that go into a unit's code, so that it keeps all of those alive.
pub struct Pins<'gc> {
    unit: Rc<Unit<'gc>>,
    pinned: Pinned<'gc>,
    has_young: bool,
}

impl<'gc> Pins<'gc> {
    pub fn new(code: Code<'gc>, lowered: &'gc Lowered<'gc>, start: Option<usize>) -> Self {
        let entry = NativeStart::new(&lowered.operations[start.unwrap_or(0)]);
        let (patience, validity, body) = (Cell::new(0), Validity::new(), OnceCell::new());
        let unit = Rc::new(Unit {
            code,
            lowered,
            start,
            entry,
            polls_to_improve: Cell::new(None),
            patience,
            validity,
            body,
        });
        Self { unit, pinned: Pinned::default(), has_young: false }
    }

    /// What is young would move, so code that wants it is not finished.
    pub fn value(&mut self, value: Value<'gc>) {
        self.has_young |= value.is_young();
        self.pinned.values.extend(Some(value).filter(|value| value.is_pointer()));
    }

    pub fn shape(&mut self, shape: Shape<'gc>) -> usize {
        self.pinned.shapes.push(shape);
        shape.address()
    }

    pub fn code(&mut self, code: Code<'gc>) -> usize {
        self.pinned.code.push(code);
        code.address()
    }

    pub fn layout(&mut self, layout: Layout<'gc>) {
        match layout {
            Layout::Object { shape, .. } | Layout::Array { shape, .. } => {
                self.pinned.shapes.push(shape)
            }
            Layout::Closure(code) => self.pinned.code.push(code),
            Layout::Cell => {}
        }
    }

    pub fn depend_on(&mut self, validity: Rc<Validity>) {
        self.pinned.validities.push(validity);
    }

    pub fn validity_address(&self) -> usize {
        Rc::as_ptr(&self.unit.validity).expose_provenance()
    }

    pub fn unit_address(&self) -> i64 {
        Rc::as_ptr(&self.unit).expose_provenance() as i64
    }

    /// `extent` is how many slots the code's frames reach to.
    pub fn finish(
        self,
        space: &CodeSpace,
        emitted: Emitted<'gc>,
        extent: u32,
        patience: i64,
    ) -> Option<Rc<Unit<'gc>>> {
        let Self { unit, mut pinned, has_young } = self;
        if has_young || !pinned.validities.iter().all(|validity| validity.is_valid()) {
            return None;
        }
        remove_repeats(&mut pinned.shapes, |shape| shape.address());
        remove_repeats(&mut pinned.code, |code| code.address());
        remove_repeats(&mut pinned.validities, |validity| Rc::as_ptr(validity).addr());
        pinned.validities.iter().for_each(|validity| validity.add_dependent(&unit.validity));

        let placed = space.place(&emitted.code)?;
        unit.entry.set_code(placed.address().wrapping_add(emitted.body_offset), extent);
        unit.patience.set(patience);
        unit.body.get_or_init(|| Body { placed, exits: emitted.exits, pinned });
        Some(unit)
    }
}

fn remove_repeats<T>(items: &mut Vec<T>, address: impl Fn(&T) -> usize) {
    items.sort_unstable_by_key(&address);
    items.dedup_by_key(|item| address(item));
    items.shrink_to_fit();
}

impl<'gc> Unit<'gc> {
    fn body(&self) -> &Body<'gc> {
        self.body.get().expect("only a finished unit is used")
    }

    /// Where native callers come in.
    pub fn call_entry(&self) -> *const () {
        self.body().placed.address().cast()
    }

    /// Has the interpreter, and native callers, come into this code.
    pub fn offer(&self) {
        let Some(index) = self.start else {
            self.code.entry.set(self.entry.operation().cast());
            return self.code.native_entry.set(self.call_entry());
        };
        self.lowered.set_entry(index, Some(&self.entry));
    }

    /// Undoes `offer`, unless other code or tracing has done so. Says whether it has.
    pub fn withdraw(&self) -> bool {
        match self.start {
            Some(index) => self.lowered.set_entry(index, None),
            None if self.code.entry.get() != self.entry.operation().cast() => return false,
            None => {
                self.code.entry.set(self.lowered.entry().cast());
                self.code.native_entry.set(std::ptr::null());
            }
        }
        true
    }

    pub fn exits(&self) -> &[ExitPoint<'gc>] {
        &self.body().exits
    }

    pub fn trace(&self, tracer: &mut impl Tracer<'gc>) {
        let Pinned { values, shapes, code, .. } = &self.body().pinned;
        // All of these are old, so none is changed.
        values.iter().copied().for_each(|mut value| value.trace(tracer));
        shapes.iter().copied().for_each(|mut shape| shape.trace(tracer));
        code.iter().copied().for_each(|mut code| code.trace(tracer));
    }

    pub fn owned_bytes(&self) -> usize {
        self.body().placed.size + self.exits().len() * 2 * size_of::<ExitPoint<'gc>>()
    }

    pub fn summary(&self, graph: &Graph<'gc>, bytes: usize) -> String {
        let mut summary = format!("{bytes} bytes at {:p}", self.call_entry());
        if let Some(start) = self.start {
            summary += &format!(", from offset {}", self.lowered.offsets[start]);
        }
        let names: Vec<_> =
            graph.inlined.iter().map(|code| code.function.name.to_string()).collect();
        let names: Vec<_> =
            names.iter().map(|name| if name.is_empty() { "<anonymous>" } else { name }).collect();
        if !names.is_empty() {
            summary += &format!(", inlining {}", names.join(", "));
        }
        summary
    }
}
