//! The rarer parts of literals: methods, computed names, rests, regexps and templates.

use super::{Inputs, object};
use crate::base::text::TextBuffer;
use crate::bytecode::{Constant, ConstantIndex, LocalIndex, Role, Visibility};
use crate::runtime::{Attributes, Context, Descriptor, Integrity, Key, List, Local, Result, name};

pub(super) fn define_method(
    cx: &mut Context,
    &[target, key, function, _]: &Inputs,
    role: Role,
    visibility: Visibility,
) -> Result<Local> {
    let key = key.to_property_key(cx)?;
    let attributes =
        if visibility == Visibility::Enumerable { Attributes::PLAIN } else { Attributes::HIDDEN };
    let descriptor = match role {
        Role::Method => Descriptor::data(function, attributes),
        Role::Getter => Descriptor { get: Some(function), ..Descriptor::generic(attributes) },
        Role::Setter => Descriptor { set: Some(function), ..Descriptor::generic(attributes) },
    };
    object(target).define(cx, key, descriptor).map(|()| target)
}

/// <https://tc39.es/ecma262/#sec-setfunctionname>
pub(super) fn name_function(
    cx: &mut Context,
    key: Local,
    function: Local,
    role: Role,
) -> Result<Local> {
    let mut text = TextBuffer::from(match role {
        Role::Method => "",
        Role::Getter => "get ",
        Role::Setter => "set ",
    });
    match key.as_symbol().map(|symbol| cx.root(symbol.inside(cx).description)) {
        Some(None) => {}
        Some(Some(description)) => {
            text.push_str("[");
            text.push_text(description.text(cx));
            text.push_str("]");
        }
        None => text.push_text(key.to_string(cx)?.text(cx)),
    }
    object(function).put(cx, name!("name"), cx.new_string(text)?, Attributes::CONFIGURABLE);
    Ok(function)
}

pub(super) fn set_prototype(cx: &mut Context, target: Local, prototype: Local) -> Result<Local> {
    if prototype.is_object() || prototype.is_null() {
        object(target).try_set_prototype(cx, prototype.as_object())?;
    }
    Ok(target)
}

pub(super) fn copy_except(cx: &mut Context, source: Local, keys: Local) -> Result<Local> {
    let keys = List::from_stored(keys).to_vec(cx);
    let keys: Vec<Key> =
        keys.into_iter().map(|key| key.to_property_key(cx)).collect::<Result<_>>()?;
    let rest = cx.new_object();
    rest.copy_data_properties(cx, source, &keys).map(|()| rest.into())
}

/// The object that a constant has made before, or that `make` makes now.
fn remembered(
    cx: &mut Context,
    index: ConstantIndex,
    make: impl FnOnce(&mut Context, &Constant) -> Result<Local>,
) -> Result<Local> {
    let frame = cx.machine().current_frame();
    if let Some(known) = frame.constant(index).present() {
        return Ok(cx.root(known));
    }
    let function = frame.code.function.clone();
    let made = make(cx, &function.constants[usize::from(index)])?;
    cx.machine().current_frame().remember(index, made.inside(cx));
    Ok(made)
}

pub(super) fn regexp(cx: &mut Context, index: ConstantIndex) -> Result<Local> {
    let boilerplate = remembered(cx, index, |cx, constant| {
        let Constant::Regexp { pattern, flags } = constant else {
            unreachable!("the verifier checks the kind")
        };
        let (pattern, flags) = (cx.new_string(pattern.as_text())?, cx.new_string(flags.as_text())?);
        cx.new_regexp(pattern, flags).map(Local::from)
    })?;
    Ok(cx.copy_regexp(object(boilerplate)).into())
}

/// <https://tc39.es/ecma262/#sec-gettemplateobject>
pub(super) fn template(cx: &mut Context, index: ConstantIndex) -> Result<Local> {
    remembered(cx, index, |cx, constant| {
        let Constant::Template(strings) = constant else {
            unreachable!("the verifier checks the kind")
        };
        let (cooked, raw) = (List::new(cx), List::new(cx));
        for string in strings {
            let text =
                string.cooked.as_ref().map(|text| cx.new_string(text.as_text())).transpose()?;
            cooked.push(cx, text.map_or(Local::UNDEFINED, Local::from))?;
            raw.push(cx, cx.new_string(string.raw.as_text())?)?;
        }
        let (cooked, raw) = (cooked.into_array(), raw.into_array());
        cooked.put(cx, name!("raw"), raw, Attributes::empty());
        for array in [raw, cooked] {
            array.inside(cx).restrict(cx.heap(), Integrity::Frozen);
        }
        Ok(cooked.into())
    })
}

pub(super) fn map_argument(cx: &Context, arguments: Local, parameter: LocalIndex) -> Local {
    let frame = cx.machine().current_frame();
    if usize::from(parameter) < frame.argument_count() {
        let attributes = Attributes::PLAIN | Attributes::CELL;
        object(arguments).inside(cx).put_own(
            cx.heap(),
            parameter.0.into(),
            frame.local(parameter),
            attributes,
        );
    }
    arguments
}
