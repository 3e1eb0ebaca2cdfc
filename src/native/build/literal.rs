//! Object and array literals, and closures.

use super::escape::MAX_VIRTUAL_FIELDS;
use super::prelude::*;
use crate::bytecode::CaptureSource;
use crate::heap::{Class, layout};
use crate::vm::frame::{CALLEE_SLOT, FIRST_LOCAL_SLOT, THIS_SLOT};

impl Builder<'_, '_> {
    pub(super) fn make_literal(&mut self) -> Built<NodeId> {
        let operation = self.operation();
        let (shape, capacity) =
            (operation.shape().expect("lowering supplies it"), operation.second.get());
        if capacity as usize > MAX_VIRTUAL_FIELDS {
            return self.routine();
        }
        let layout = match shape.class {
            // An empty array is probably about to be added to.
            Class::Array if capacity == 0 => Layout::Array { shape, capacity: 4 },
            Class::Array => Layout::Array { shape, capacity },
            _ => Layout::Object { shape, capacity },
        };
        Ok(self.new_virtual(layout, &[]))
    }

    pub(super) fn add_element(&mut self) -> Built<NodeId> {
        let (array, value) = (self.first(), self.second());
        self.append_element(array, value, false)
    }

    pub(super) fn copy_array(&mut self) -> Built<NodeId> {
        let (array, source) = (self.first(), self.second());
        let is_whole =
            |elements: &Inputs| elements.iter().all(|&it| !self.types(it).contains(Types::HOLE));
        let known = self.virtual_elements(source).filter(is_whole);
        let room = self.virtual_elements(array).map(|elements| MAX_VIRTUAL_FIELDS - elements.len());
        let Some(elements) =
            known.filter(|elements| room.is_some_and(|room| elements.len() <= room))
        else {
            return self.routine();
        };
        if !self.arrays_iterate_plainly()? {
            return self.routine();
        }
        elements
            .into_iter()
            .try_fold(array, |_, element| self.append_element(array, element, false))
    }

    pub(super) fn make_function(&mut self) -> Built<NodeId> {
        let code = self.operation().code().expect("lowering supplies it");
        if !code.has_closures() {
            return self.leave(Reason::Unreached);
        } else if code.function.captures.len() > layout::MAX_CAPTURES {
            return self.routine();
        }
        code.note_closure();
        let captures = code.function.captures.iter().map(|capture| match capture.source {
            CaptureSource::Local(local) => self.get(FIRST_LOCAL_SLOT + local.0),
            CaptureSource::Capture(index) => self.capture(index.0),
            CaptureSource::This => self.get(THIS_SLOT),
            CaptureSource::Callee => self.get(CALLEE_SLOT),
            CaptureSource::Module(_) => unreachable!("the linker supplies a module's cells"),
        });
        let captures: Inputs = captures.collect();
        Ok(self.new_virtual(Layout::Closure(code), &captures))
    }
}
