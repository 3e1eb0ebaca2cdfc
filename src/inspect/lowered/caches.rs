//! What an operation has learnt, in words: the shapes in its cache, its callee, and its kinds of value.

use crate::heap::{Class, Code, Heap, Shape};
use crate::inspect::listing::display_name;
use crate::inspect::preview::{key_name, label};
use crate::vm::cache::{Access, Entry};
use crate::vm::dispatch::Opcode;
use crate::vm::fields::Role;
use crate::vm::operation::{Feedback, Operation};

/// The most of a shape's properties that are named.
const MOST_NAMES: usize = 4;

/// One line for each thing that is cached.
pub fn describe<'gc>(heap: &Heap<'gc>, operation: &'gc Operation) -> Vec<String> {
    use Opcode::*;
    let own_slot = |slot: u32| {
        let found = |shape| format!("{}: slot {slot}", shape_text(heap, shape));
        operation.shapes().map(found).collect()
    };
    let entries = || operation.site().into_iter().flat_map(|site| site.entries());
    let mut lines: Vec<String> = match operation.opcode.get() {
        GetProperty => own_slot(operation.second.get()),
        SetProperty => own_slot(operation.target.get()),
        GetMegamorphic | SetMegamorphic => vec!["too many shapes: uses the shared table".into()],
        GetInherited | GetPolymorphic | GetFromString | AddProperty | SetPolymorphic
        | GetPrivate | SetPrivate | DefinePrivate | CheckBrand => {
            entries().filter_map(|entry| entry_text(heap, entry)).collect()
        }
        InstanceOf => entries().filter_map(|entry| membership_text(heap, entry)).collect(),
        Call | CallNative => callees(operation, operation.code()),
        New | NewSpread => callees(operation, operation.site().and_then(|site| site.callee())),
        LoadGlobal | StoreGlobal => operation.cell().iter().map(|_| "its cell".into()).collect(),
        _ => kinds_met(operation).into_iter().collect(),
    };
    if operation.has_met(Feedback::HAS_ENTRY) {
        lines.push("machine code takes over here".into());
    }
    lines
}

/// Such as `Point {x, y}`.
fn shape_text<'gc>(heap: &Heap<'gc>, shape: Shape<'gc>) -> String {
    let mut keys = shape.properties().map(|(_, key, _)| key_name(heap, key));
    let mut names: Vec<_> = keys.by_ref().take(MOST_NAMES).collect();
    names.extend(keys.next().map(|_| "…".into()));
    let fields = format!("{{{}}}", names.join(", "));
    let prototype = label(heap, shape.prototype.into());
    match prototype.strip_suffix(".prototype") {
        _ if shape.class == Class::Closure => format!("function {fields}"),
        Some("Object") => fields,
        Some(class) => format!("{class} {fields}"),
        None => format!("{fields} inheriting {prototype}"),
    }
}

fn entry_text<'gc>(heap: &Heap<'gc>, entry: Entry<'gc>) -> Option<String> {
    let (shape, slot) = (entry.shape?, entry.slot);
    let subject = shape_text(heap, shape);
    let mut prototypes = std::iter::successors(shape.prototype, |object| object.prototype());
    let holder = prototypes.find(|object| std::ptr::eq(object.slot_address(slot), entry.address));
    let place = match holder {
        _ if entry.address.is_null() => format!("slot {slot}"),
        Some(holder) => format!("slot {slot} of {}", label(heap, holder.into())),
        None => return Some(format!("{subject}: absent")),
    };
    Some(match entry.access {
        Access::Data | Access::Cell => format!("{subject}: {place}"),
        Access::Transition => format!("{subject}: adds {place}"),
        Access::Accessor | Access::TypedLength => format!("{subject}: accessor in {place}"),
    })
}

/// Only the answers for long chains are cached. The site's other entry is for the constructor.
fn membership_text<'gc>(heap: &Heap<'gc>, entry: Entry<'gc>) -> Option<String> {
    let shape = entry.shape.filter(|_| entry.other != 0)?;
    Some(format!("{}: {}", shape_text(heap, shape), entry.slot != 0))
}

fn callees(operation: &Operation, first: Option<Code<'_>>) -> Vec<String> {
    let has_others = operation.has_met(Feedback::SEVERAL | Feedback::OTHER);
    let text = match first.map(|code| display_name(&code.function)) {
        _ if operation.opcode.get() == Opcode::CallNative => "builtins".into(),
        Some(name) if has_others => format!("{name} and others"),
        Some(name) => format!("always {name}"),
        None => return Vec::new(),
    };
    vec![text]
}

/// What arithmetic, a comparison or an element's access has met besides int32s.
fn kinds_met(operation: &Operation) -> Option<String> {
    let kinds = [
        (Feedback::DOUBLE, "doubles"),
        (Feedback::OVERFLOW, "results that are not int32"),
        (Feedback::STRING, "strings"),
        (Feedback::MISSING, "missing elements"),
        (Feedback::OTHER, "other values"),
    ];
    let opcode = operation.opcode.get();
    let is_computing = opcode.fields().second == Role::Operand
        || matches!(opcode, Opcode::Increment | Opcode::Negate | Opcode::BitNot);
    let met = kinds.into_iter().filter(|&(kind, _)| is_computing && operation.has_met(kind));
    let words: Vec<_> = met.map(|(_, word)| word).collect();
    (!words.is_empty()).then(|| format!("has met {}", words.join(", ")))
}
