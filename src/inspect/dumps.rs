//! Printing the tree and the assembly of each source as it is compiled.

use crate::bytecode::disassembler::disassemble;
use crate::bytecode::dump::DumpFormat;
use crate::compiler::tree_dump::dump_tree;
use crate::heap::{self, BoundData};
use crate::host::{self, Code, Compiled, Stream};
use crate::runtime::{Context, Local, Result};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// What to print of each file, before it runs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dumps {
    /// The syntax tree.
    pub tree: bool,
    /// The assembly of each function.
    pub assembly: bool,
    /// Text or JSON lines.
    pub format: DumpFormat,
}

pub fn set(cx: &Context, dumps: Dumps) {
    cx.extension::<Cell<Dumps>>().set(dumps);
    host::set_hook(cx, Some(Rc::new(|cx, compiled| print(cx, compiled))));
}

/// Collects dumps instead of printing them, until [`resume`] is called.
pub fn collect(cx: &Context, dumps: Dumps) -> Rc<RefCell<String>> {
    let collected = Rc::<RefCell<String>>::default();
    let text = collected.clone();
    let add = move |cx: &mut Context, compiled: &Compiled| {
        render(cx, compiled, dumps).map(|more| text.borrow_mut().push_str(&more))
    };
    host::set_hook(cx, Some(Rc::new(add)));
    collected
}

/// Goes back to printing the dumps that have been asked for, if any.
pub fn resume(cx: &Context) {
    set(cx, cx.extension::<Cell<Dumps>>().get());
}

/// Prints the dumps that have been asked for, if any.
pub fn print(cx: &Context, compiled: &Compiled) -> Result<()> {
    let text = render(cx, compiled, cx.extension::<Cell<Dumps>>().get())?;
    host::write(cx, Stream::Output, text.as_bytes())
}

pub fn render(cx: &Context, compiled: &Compiled, dumps: Dumps) -> Result<String> {
    let Compiled { source, goal, code } = compiled;
    let mut parts = Vec::new();
    if dumps.tree {
        let tree = dump_tree(source, goal, dumps.format);
        parts.push(tree.map_err(|error| cx.throw_syntax_error(source, error))?);
    }
    if dumps.assembly {
        let functions = match code {
            Code::Script(function) | Code::CommonJs(function) => vec![function],
            Code::Module(module) => vec![&module.prologue, &module.body],
        };
        parts.extend(functions.into_iter().map(|function| disassemble(function, dumps.format)));
    }
    let gap = if dumps.format == DumpFormat::Text { "\n" } else { "" };
    Ok(parts.into_iter().map(|part| part + gap).collect())
}

/// The assembly of a function value, or why it has none. Other values give nothing.
pub fn assembly_of(cx: &Context, value: Local) -> Option<String> {
    listing_of(cx, value, |code| disassemble(&code.function, DumpFormat::Text))
}

/// What `list` makes of the code of a function value, or why it has none.
pub(super) fn listing_of<'a>(
    cx: &'a Context,
    value: Local,
    list: impl FnOnce(heap::Code<'a>) -> String,
) -> Option<String> {
    let function = value.inside(cx).as_object().filter(|object| object.is_callable())?;
    let targets =
        std::iter::successors(Some(function), |it| Some(it.payload::<BoundData<'_>>()?.target));
    let target = targets.last()?;
    Some(match target.closure() {
        Some(closure) => list(closure.code),
        None => {
            let name = super::preview::preview(cx.heap(), target.into());
            format!("{name} is built in, and has no bytecode\n")
        }
    })
}
