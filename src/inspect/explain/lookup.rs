//! The walk up a prototype chain that an instruction is about to make.

use crate::bytecode::{Constant, Instruction};
use crate::heap::{Heap, ObjectRef, PropertyKey, Value};
use crate::inspect::preview::{key_name, label, preview, prototypes};
use crate::vm::FrameView;

/// A longer walk is not shown.
const LONGEST_WALK: usize = 16;

pub struct Lookup<'gc> {
    pub key: PropertyKey<'gc>,
    /// The objects that are asked, in order. Only the last can have the property.
    pub path: Vec<ObjectRef<'gc>>,
    pub is_found: bool,
}

impl<'gc> Lookup<'gc> {
    /// Gives none where a script would have to run to tell, and for a write that no setter takes.
    pub fn of(heap: &Heap<'gc>, frame: FrameView<'gc>, stack: &[Value<'gc>]) -> Option<Self> {
        use Instruction::*;
        let instruction = frame.instruction();
        let inputs = &stack[stack.len().checked_sub(instruction.inputs())?..];
        let named = |name| match &frame.code.function.constants[usize::from(name)] {
            Constant::String(text) => Some(heap.new_string(text.as_text()).into()),
            _ => None,
        };
        let (start, key, is_write) = match instruction {
            GetProperty { name } | GetMethod { name } => (inputs[0], named(name)?, false),
            SetProperty { name, .. } => (inputs[0], named(name)?, true),
            GetElement | GetElementMethod => (inputs[0], inputs[1], false),
            SetElement { .. } => (inputs[0], inputs[1], true),
            SuperProperty => (inputs[1], inputs[2], false),
            SetSuperProperty { .. } => (inputs[1], inputs[2], true),
            _ => return None,
        };
        let key = PropertyKey::from_primitive(key, heap)?;
        // A string has its characters and its length itself.
        if !start.is_object() && (key.as_index().is_some() || key == heap.length_key()) {
            return None;
        }
        let first =
            start.as_object().or_else(|| heap.realm().prototype_of_primitive(heap, start))?;
        let mut path = Vec::new();
        for object in std::iter::once(first).chain(prototypes(first)) {
            if object.is_proxy() || path.len() == LONGEST_WALK {
                return None;
            }
            path.push(object);
            if let Some(property) = object.get_own(heap, key) {
                let is_shown = !is_write || property.value.as_accessor().is_some();
                return is_shown.then_some(Self { key, path, is_found: true });
            }
        }
        (!is_write && key.as_index().is_none()).then_some(Self { key, path, is_found: false })
    }

    /// The walk in words, unless it ends where it starts.
    pub fn event(&self, heap: &Heap<'gc>) -> Option<String> {
        let steps = self.path.iter().enumerate().map(|(index, &object)| {
            let is_holder = self.is_found && index + 1 == self.path.len();
            let name =
                if index == 0 { preview(heap, object.into()) } else { label(heap, object.into()) };
            format!("{} on {name}", if is_holder { "found" } else { "not" })
        });
        let ending = if self.is_found { "" } else { ", so undefined" };
        let walk = steps.collect::<Vec<_>>().join(", ");
        (self.path.len() > 1 || !self.is_found)
            .then(|| format!("⇢ {}: {walk}{ending}", key_name(heap, self.key)))
    }
}
