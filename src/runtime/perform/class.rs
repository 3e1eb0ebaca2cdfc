//! Inheritance, constructors' checks, and the errors of private members.

use super::{Inputs, object, text};
use crate::bytecode::{CaptureSource, Instruction};
use crate::heap::SymbolKind;
use crate::runtime::{Attributes, Context, Local, Result, ToKey, name};

pub(super) fn execute(
    cx: &mut Context,
    instruction: Instruction,
    &[first, second, third, _]: &Inputs,
) -> Result<Local> {
    use Instruction::*;
    match instruction {
        RequireNew => {
            let name = cx.machine().current_frame().code.function.name.clone();
            let subject =
                if name.is_empty() { "constructors".into() } else { format!("constructor {name}") };
            Err(cx.type_error(format!("Class {subject} cannot be invoked without 'new'")))
        }
        SetSuperClass => set_super_class(cx, first, second),
        CheckUnbound { local } => check_unbound(cx, CaptureSource::Local(local)),
        CheckCapturedUnbound { capture } => check_unbound(cx, CaptureSource::Capture(capture)),
        ReturnDerived { .. } => {
            // The error belongs to the realm of whoever said `new`.
            if let Some(caller) = cx.machine().frames().nth(1) {
                cx.heap().enter_realm(caller.code.realm);
            }
            match first.is_undefined() {
                true => Err(cx.uninitialized("this")),
                false => {
                    Err(cx.type_error("Derived constructors may only return object or undefined"))
                }
            }
        }
        MakePrivateName { name } => {
            Ok(cx.new_symbol(Some(text(cx, name)), SymbolKind::Private).into())
        }
        CheckBrand { name } => Err(cx.type_error(format!(
            "Receiver must be an instance of the class that declares {}",
            text(cx, name).text(cx)
        ))),
        _ => use_private(cx, instruction, first, second, third),
    }
}

fn check_unbound(cx: &Context, source: CaptureSource) -> Result<Local> {
    let binding = cx.machine().current_frame().capture(source);
    match binding.as_cell().map_or(binding, |cell| cell.get()).is_hole() {
        true => Ok(Local::UNDEFINED),
        false => Err(cx.reference_error("Super constructor may only be called once")),
    }
}

fn set_super_class(cx: &mut Context, parent: Local, constructor: Local) -> Result<Local> {
    let inherited = match parent.as_constructor(cx) {
        Some(parent) => parent.get(cx, name!("prototype"))?,
        None if parent.is_null() => parent,
        None => {
            return Err(cx.type_error(format!(
                "Class extends value {} is not a constructor or null",
                cx.describe(parent)
            )));
        }
    };
    if !inherited.is_object() && !inherited.is_null() {
        return Err(cx.type_error(format!(
            "Class extends value does not have valid prototype property {}",
            cx.describe(inherited)
        )));
    }
    let prototype = object(object(constructor).get(cx, name!("prototype"))?);
    prototype.try_set_prototype(cx, inherited.as_object())?;
    if parent.is_object() {
        object(constructor).try_set_prototype(cx, parent.as_object())?;
    }
    Ok(constructor)
}

fn use_private(
    cx: &Context,
    instruction: Instruction,
    receiver: Local,
    name: Local,
    value: Local,
) -> Result<Local> {
    let key = ToKey::inside(name.as_symbol().expect("the assembler supplies a private name"), cx);
    let holder = receiver.inside(cx).as_object();
    let slot = holder.and_then(|holder| Some((holder, holder.shape().find(key)?.0)));
    let name = cx.describe(name);
    let undeclared = "an object whose class did not declare it";
    match (instruction, slot) {
        (Instruction::HasPrivate, _) if holder.is_some() => Ok(slot.is_some().into()),
        (Instruction::GetPrivate, Some((holder, slot))) => Ok(cx.root(holder.slot(slot))),
        (Instruction::SetPrivate, Some((holder, slot))) => {
            debug_assert!(
                holder.shape().find(key).is_some_and(|(_, how)| how.contains(Attributes::WRITABLE))
            );
            holder.set_slot(cx.heap(), slot, value.inside(cx));
            Ok(value)
        }
        (Instruction::HasPrivate, _) => Err(cx.type_error(format!(
            "Cannot use 'in' operator to search for '{name}' in {}",
            cx.describe(receiver)
        ))),
        (Instruction::GetPrivate, _) => {
            Err(cx.type_error(format!("Cannot read private member {name} from {undeclared}")))
        }
        (Instruction::SetPrivate, _) => {
            Err(cx.type_error(format!("Cannot write private member {name} to {undeclared}")))
        }
        _ => Err(cx.type_error(format!("Cannot initialize {name} twice on the same object"))),
    }
}
