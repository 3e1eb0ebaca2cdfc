//! Cells, captures and globals.

use super::prelude::*;
use crate::heap::CellFlags;
use crate::vm::frame::CALLEE_SLOT;

impl Builder<'_, '_> {
    pub(super) fn capture(&mut self, index: u32) -> NodeId {
        let callee = self.get(CALLEE_SLOT);
        if let Some(field) = self.virtual_field(callee, index) {
            return field;
        } else if let Some(closure) = self.object_of(callee).and_then(ObjectRef::closure) {
            return self.constant(closure.captures()[index as usize].get());
        }
        let captures = self.load_address(fields::CAPTURES, callee, Form::Interior);
        self.load_value(fields::capture(index), &[captures], Types::ANY)
    }

    /// The cell that this operation is about.
    fn variable(&mut self) -> Built<NodeId> {
        use Opcode::*;
        let operation = self.operation();
        Ok(match operation.opcode.get() {
            LoadCell | CopyCell => self.first(),
            StoreCell | InitializeCell => self.get(operation.second.get()),
            LoadGlobal | StoreGlobal if !self.has_met(Feedback::VISITED) => {
                return self.leave(Reason::Unreached);
            }
            LoadGlobal | StoreGlobal => {
                self.constant(operation.cell().expect("the opcode has one").into())
            }
            _ => self.capture(operation.second.get()),
        })
    }

    fn cell_access(&self, cell: NodeId) -> Access {
        fields::cell_value(self.graph.constant_bits(cell).map_or(Regions::CELLS, Regions::cell_at))
    }

    /// What a cell holds, which may be a hole.
    pub(super) fn read_cell(&mut self, cell: NodeId) -> Built<NodeId> {
        let cell = self.latest(cell);
        if let Some(value) = self.virtual_field(cell, 0) {
            return Ok(value);
        } else if let Some(known) = self.value_of(cell).and_then(Value::as_cell)
            && let Some(validity) = known.watch(self.heap)
        {
            self.depend_on(validity)?;
            return Ok(self.constant(known.get()));
        }
        Ok(self.load_value(self.cell_access(cell), &[cell], Types::VALUE | Types::HOLE))
    }

    /// Whether this is an operation on a global that has no cell to go through.
    fn lacks_cell(&self) -> bool {
        self.has_met(Feedback::VISITED)
            && self.operation().cell().is_some_and(|cell| cell.get().is_hole())
    }

    /// Guards that a cell's value is not a hole, unless only a global's cell could have become one.
    fn expect_initialized(&mut self, cell: NodeId, value: NodeId) -> Built<NodeId> {
        let known = self.value_of(cell).and_then(Value::as_cell);
        if known.is_some_and(|cell| !cell.get().is_hole()) && self.operation().cell().is_none() {
            self.narrow_types(value, Types::VALUE);
        }
        self.expect_present(value)
    }

    pub(super) fn load_variable(&mut self) -> Built<NodeId> {
        if self.lacks_cell() {
            return self.routine();
        }
        let cell = self.variable()?;
        let value = self.read_cell(cell)?;
        self.expect_initialized(cell, value)
    }

    pub(super) fn store_variable(&mut self) -> Built<NodeId> {
        if self.lacks_cell() {
            return self.routine();
        }
        let (cell, value) = (self.variable()?, self.first());
        if let Some(known) = self.value_of(cell).and_then(Value::as_cell) {
            known.note_assignment(self.heap);
        } else if self.form(cell) != Form::Virtual {
            // The interpreter tells the code that has taken the cell for a constant.
            let mask = CellFlags::WATCHED.bits();
            let test = Test::HasBits { offset: fields::CELL_FLAGS, mask, region: Regions::empty() };
            self.guard(!Check::new(test, &[cell]))?;
        }
        if !matches!(
            self.operation().opcode.get(),
            Opcode::InitializeCell | Opcode::InitializeCapturedCell
        ) {
            let old = self.read_cell(cell)?;
            self.expect_initialized(cell, old)?;
        }
        if self.set_virtual_field(cell, 0, value).is_none() {
            let cell = self.boxed(cell);
            self.store_value((Holder::Cell, cell), self.cell_access(cell), &[cell], value);
        }
        Ok(value)
    }

    pub(super) fn make_cell(&mut self) -> Built<NodeId> {
        let value = match self.operation().opcode.get() {
            Opcode::CopyCell => self.variable().and_then(|cell| self.read_cell(cell))?,
            Opcode::NewCell => self.constant(Value::HOLE),
            _ => self.first(),
        };
        Ok(self.new_virtual(Layout::Cell, &[value]))
    }
}
