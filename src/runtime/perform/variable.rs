//! Global variables, `with`, and variables that are used too soon.

use super::{Inputs, name, object, text};
use crate::bytecode::{
    Constant, ConstantIndex, FunctionKind, GlobalDeclarations, Instruction, Name, Strictness,
};
use crate::heap::GlobalLexical;
use crate::runtime::{
    Attributes, Context, Descriptor, Key, Local, Object, Result, Throw, ToKey, WellKnown,
};

pub(super) fn execute(
    cx: &mut Context,
    instruction: Instruction,
    &[first, second, ..]: &Inputs,
) -> Result<Local> {
    use Instruction::*;
    let nothing = |()| Local::UNDEFINED;
    match instruction {
        CheckLocal { name, .. } | LoadCell { name, .. } | StoreCell { name, .. } => {
            Err(cx.uninitialized(&text(cx, name).to_utf8(cx)))
        }
        LoadCapturedCell { capture } | StoreCapturedCell { capture } => Err(cx.uninitialized(
            &cx.machine().current_frame().code.function.captures[usize::from(capture)]
                .name
                .to_string(),
        )),
        LoadGlobal { name: index } => {
            load_global(cx, name(cx, index))?.ok_or_else(|| not_defined(cx, name(cx, index)))
        }
        ProbeGlobal { name: index } => {
            Ok(load_global(cx, name(cx, index))?.unwrap_or(Local::UNDEFINED))
        }
        StoreGlobal { name: index, strictness } => {
            store_global(cx, name(cx, index), first, strictness)
        }
        InitializeGlobal { name: index } => {
            lexical(cx, name(cx, index))
                .expect("the script has declared it")
                .cell
                .set(cx.heap(), first.inside(cx));
            Ok(Local::UNDEFINED)
        }
        DeleteGlobal { name: index } => {
            let name = name(cx, index);
            Ok((lexical(cx, name).is_none() && cx.global().try_delete(cx, name)?).into())
        }
        DeclareGlobals { declarations } => declare_globals(cx, declarations).map(nothing),
        DefineGlobalFunction { name: index } => {
            define_global_function(cx, name(cx, index), first).map(nothing)
        }
        HoistGlobalFunction { name: index } => match lexical(cx, name(cx, index)) {
            Some(_) => Ok(Local::UNDEFINED),
            None => store_global(cx, name(cx, index), first, Strictness::Sloppy),
        },
        MakeVariableObject => Ok(cx.new_object_inheriting(None).into()),
        DeclareVariable { name: index } => {
            let (variables, name) = (object(first), name(cx, index));
            if !variables.has_own_property(cx, name)? {
                variables.put(cx, name, Local::UNDEFINED, Attributes::PLAIN);
            }
            Ok(Local::UNDEFINED)
        }
        HasBinding { name: index } => {
            has_binding(cx, object(first), name(cx, index)).map(Local::from)
        }
        GetBinding { name: index, strictness } => {
            let name = name(cx, index);
            match object(first).has_property(cx, name)? {
                true => object(first).get(cx, name),
                false if strictness == Strictness::Strict => Err(not_defined(cx, name)),
                false => Ok(Local::UNDEFINED),
            }
        }
        SetBinding { name: index, strictness } => {
            set_binding(cx, object(first), name(cx, index), second, strictness)
        }
        _ => unreachable!("the VM does all of {instruction:?} itself"),
    }
}

#[cold]
fn not_defined(cx: &Context, name: Key) -> Throw {
    cx.reference_error(format!("{} is not defined", name.describe(cx)))
}

fn lexical(cx: &Context, name: Key) -> Option<GlobalLexical<'_>> {
    cx.heap().realm().lexical(name.inside(cx))
}

/// A top-level `let`, `const` or `class`, which must be initialised.
fn initialized_lexical(cx: &Context, name: Key) -> Result<Option<GlobalLexical<'_>>> {
    match lexical(cx, name) {
        Some(lexical) if lexical.cell.get().is_hole() => Err(cx.uninitialized(&name.describe(cx))),
        lexical => Ok(lexical),
    }
}

fn load_global(cx: &mut Context, name: Key) -> Result<Option<Local>> {
    if let Some(lexical) = initialized_lexical(cx, name)? {
        return Ok(Some(cx.root(lexical.cell.get())));
    }
    let global = cx.global();
    global.has_property(cx, name)?.then(|| global.get(cx, name)).transpose()
}

fn store_global(
    cx: &mut Context,
    name: Key,
    value: Local,
    strictness: Strictness,
) -> Result<Local> {
    match initialized_lexical(cx, name)? {
        Some(lexical) if lexical.is_constant => {
            Err(cx.type_error("Assignment to constant variable."))
        }
        Some(lexical) => {
            lexical.cell.set(cx.heap(), value.inside(cx));
            Ok(value)
        }
        None => set_binding(cx, cx.global(), name, value, strictness),
    }
}

/// <https://tc39.es/ecma262/#sec-object-environment-records-hasbinding-n>
fn has_binding(cx: &mut Context, object: Object, name: Key) -> Result<bool> {
    if !object.has_property(cx, name)? {
        return Ok(false);
    }
    match object.get(cx, WellKnown::Unscopables)?.as_object() {
        Some(unscopables) => Ok(!unscopables.get(cx, name)?.to_boolean(cx)),
        None => Ok(true),
    }
}

fn set_binding(
    cx: &mut Context,
    object: Object,
    name: Key,
    value: Local,
    strictness: Strictness,
) -> Result<Local> {
    match (object.has_property(cx, name)?, strictness) {
        (false, Strictness::Strict) => Err(not_defined(cx, name)),
        (true, Strictness::Strict) => object.set(cx, name, value).map(|()| value),
        (_, Strictness::Sloppy) => object.try_set(cx, name, value, object.into()).map(|_| value),
    }
}

/// What a script's variables are defined with. Those of an `eval` can be deleted.
fn variable_attributes(cx: &Context) -> Attributes {
    match cx.machine().current_frame().code.function.kind {
        FunctionKind::Eval => Attributes::PLAIN,
        _ => Attributes::WRITABLE | Attributes::ENUMERABLE,
    }
}

/// <https://tc39.es/ecma262/#sec-globaldeclarationinstantiation>
fn declare_globals(cx: &mut Context, index: ConstantIndex) -> Result<()> {
    let function = cx.machine().current_frame().code.function.clone();
    let Constant::Declarations(declarations) = &function.constants[usize::from(index)] else {
        unreachable!("the verifier checks the kind")
    };
    let GlobalDeclarations { functions, variables, block_functions, mutable, constant } =
        &**declarations;
    let keys = |names: &[Name]| {
        names.iter().map(|name| cx.root(cx.heap().key_for_text(name.as_text()))).collect::<Vec<_>>()
    };
    let [functions, variables, block_functions, mutable, constant] =
        [functions, variables, block_functions, mutable, constant].map(|names| keys(names));
    let global = cx.global();
    let is_extensible = global.is_extensible(cx)?;
    let redeclared = |cx: &Context, name: Key| {
        cx.syntax_error(format!("Identifier '{}' has already been declared", name.describe(cx)))
    };

    for &name in mutable.iter().chain(&constant) {
        let is_fixed = global
            .own_attributes(cx, name)?
            .is_some_and(|how| !how.contains(Attributes::CONFIGURABLE));
        if (is_fixed || lexical(cx, name).is_some()) && !cx.allows_redeclaration() {
            return Err(redeclared(cx, name));
        }
    }
    if let Some(&name) =
        functions.iter().chain(&variables).find(|&&name| lexical(cx, name).is_some())
    {
        return Err(redeclared(cx, name));
    }
    for (position, &name) in functions.iter().chain(&variables).enumerate() {
        let is_replaceable = |how: Attributes| {
            how.contains(Attributes::CONFIGURABLE)
                || how.contains(Attributes::WRITABLE | Attributes::ENUMERABLE)
        };
        if !global
            .own_attributes(cx, name)?
            .map_or(is_extensible, |how| position >= functions.len() || is_replaceable(how))
        {
            return Err(cx.type_error(format!("Cannot declare global '{}'", name.describe(cx))));
        }
    }

    let attributes = variable_attributes(cx);
    for &name in block_functions.iter().chain(&functions).chain(&variables) {
        if is_extensible && lexical(cx, name).is_none() && !global.has_own_property(cx, name)? {
            global.define(cx, name, Descriptor::data(Local::UNDEFINED, attributes))?;
        }
    }
    for (names, is_constant) in [(mutable, false), (constant, true)] {
        names.into_iter().for_each(|name| {
            cx.heap().realm().declare_lexical(cx.heap(), name.inside(cx), is_constant)
        });
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-createglobalfunctionbinding>
fn define_global_function(cx: &mut Context, name: Key, function: Local) -> Result<()> {
    let global = cx.global();
    let descriptor = match global.own_attributes(cx, name)? {
        Some(how) if !how.contains(Attributes::CONFIGURABLE) => {
            Descriptor { value: Some(function), ..Descriptor::default() }
        }
        _ => Descriptor::data(function, variable_attributes(cx)),
    };
    global.define(cx, name, descriptor)
}
