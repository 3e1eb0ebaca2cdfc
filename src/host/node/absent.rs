//! The exports of Node's modules that joke does not have. Many packages import them and never call
//! them, so each has a stand-in that throws an error with its name when it is used.

use crate::host::errors;
use crate::runtime::*;

/// A line for each module: its name, a colon, and the names of those exports.
const TABLE: &str = include_str!("absent.txt");

/// The exports of a module of which nothing works.
pub(super) fn nothing(cx: &mut Context) -> Result<Object> {
    Ok(cx.new_object())
}

pub(super) fn add_stand_ins(cx: &mut Context, module: &str, exports: Object) -> Result<()> {
    let names = TABLE.lines().find_map(|line| line.strip_prefix(module)?.strip_prefix(": "));
    for name in names.unwrap_or_default().split_whitespace() {
        let label = format!("{module}.{name}");
        let stand_in = match name {
            "promises" => super::exports(cx, &format!("{module}/promises"))?,
            _ => stand_in(cx, name, &label)?,
        };
        exports.try_define(cx, name, Descriptor::data(stand_in, Attributes::PLAIN))?;
    }
    Ok(())
}

/// One with a capital is a class, so that it can be extended and tested for with `instanceof`.
fn stand_in(cx: &mut Context, name: &str, label: &str) -> Result<Object> {
    let is_class = name.starts_with(char::is_uppercase);
    let (name, label) = (cx.new_string(name)?, cx.new_string(label)?);
    let function = cx.new_named_function(name, 0, call, &[label.into()], is_class);
    if is_class {
        let prototype = cx.new_object();
        prototype.put(cx, name!("constructor"), function, Attributes::HIDDEN);
        function.define(
            cx,
            name!("prototype"),
            Descriptor::data(prototype, Attributes::WRITABLE),
        )?;
    }
    Ok(function)
}

fn call(cx: &mut Context, args: Args) -> Result<Local> {
    let label = args.captured(cx, 0).to_string(cx)?.to_utf8(cx);
    Err(not_supported(cx, &label))
}

#[cold]
pub fn not_supported(cx: &Context, feature: &str) -> Throw {
    let message = format!("{feature} is not supported by joke");
    errors::coded(cx, ErrorKind::Error, "ERR_NOT_SUPPORTED", message)
}
