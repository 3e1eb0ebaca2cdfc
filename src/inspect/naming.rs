//! What to call a running frame.

use super::listing::display_name;
use super::preview::{function_name, own_name, prototypes};
use crate::bytecode::{Function, FunctionKind};
use crate::compiler::parse::COMMON_JS_PARAMETERS;
use crate::heap::{Heap, ObjectRef};
use crate::vm::FrameView;

/// How far up a prototype chain a method is looked for.
const SEARCH_LIMIT: usize = 64;

/// Whether the function is the whole of a CommonJS file.
pub fn is_file_body(function: &Function) -> bool {
    let is_standard = |variable: &crate::bytecode::Variable| {
        let expected = COMMON_JS_PARAMETERS.get(variable.local.0 as usize);
        expected.is_none_or(|&name| variable.name.as_text() == name)
    };
    function.parameter_count as usize == COMMON_JS_PARAMETERS.len()
        && function.location.start == 0
        && function.name.is_empty()
        && function.variables.iter().all(is_standard)
}

/// The function's name. A method's starts with the class that it was found on, as in `Animal.speak`.
pub fn frame_name<'gc>(heap: &Heap<'gc>, frame: FrameView<'gc>) -> String {
    let function = &frame.code.function;
    let name = display_name(function);
    let (role, key) = match name.split_once(' ') {
        Some((role @ ("get" | "set"), key)) => (format!("{role} "), key),
        _ => (String::new(), name.as_str()),
    };
    match holder_name(heap, frame, key) {
        _ if is_file_body(function) => "<script>".into(),
        _ if function.is_class() => format!("new {name}"),
        Some(holder) => format!("{role}{holder}.{key}"),
        None => name,
    }
}

fn holder_name<'gc>(heap: &Heap<'gc>, frame: FrameView<'gc>, key: &str) -> Option<String> {
    if !matches!(frame.code.function.kind, FunctionKind::Method | FunctionKind::Ordinary) {
        return None;
    }
    let (receiver, key, callee) =
        (frame.this().as_object()?, heap.key_for_str(key), frame.callee());
    let holds_callee = |object: &ObjectRef<'gc>| {
        let value = (!object.is_proxy()).then(|| object.get_own(heap, key)).flatten();
        value.is_some_and(|it| match it.value.as_accessor() {
            Some(accessor) => accessor.getter == callee || accessor.setter == callee,
            None => it.value == callee,
        })
    };
    let mut chain = std::iter::once(receiver).chain(prototypes(receiver)).take(SEARCH_LIMIT);
    let holder = chain.find(holds_callee)?;
    match holder.is_callable() {
        true => Some(function_name(heap, holder)).filter(|name| !name.is_empty()),
        false => own_name(heap, holder)?.strip_suffix(".prototype").map(String::from),
    }
}
