//! A paused frame. It holds the frame's cells, so it can be read and assigned even after the call ends.

use crate::bytecode::{CaptureSource, DebugScope, Function, HandlerKind, LocalIndex, Source};
use crate::compiler::typescript::to_javascript_if_typed;
use crate::compiler::{self, Detail, SyntaxError, VisibleScope};
use crate::heap::{Code, Persistent, Value};
use crate::inspect::naming::frame_name;
use crate::runtime::{Context, Local, Result};
use crate::vm::FrameView;
use std::sync::Arc;

pub struct Frame {
    pub function: Arc<Function>,
    pub offset: u32,
    pub name: String,
    callee: Persistent,
    /// An array with the cell in each local, or `undefined` where there is none.
    cells: Persistent,
}

impl Frame {
    /// The innermost frames that were compiled for debugging: at most `limit`.
    pub(super) fn stack(cx: &Context, limit: usize) -> Vec<Self> {
        let frames = cx.machine().frames().filter(|frame| frame.code.function.debug.is_some());
        frames.take(limit).map(|frame| Self::new(cx, frame)).collect()
    }

    fn new<'a>(cx: &'a Context, frame: FrameView<'a>) -> Self {
        let (heap, function) = (cx.heap(), frame.code.function.clone());
        let locals = (0..function.local_count).map(|local| frame.local(LocalIndex(local)));
        let cells = locals.map(|it| if it.as_cell().is_some() { it } else { Value::UNDEFINED });
        Self {
            offset: frame.offset(),
            name: frame_name(heap, frame),
            callee: heap.persist(frame.callee()),
            cells: heap.persist(heap.array_of(cells).into()),
            function,
        }
    }

    /// Where in its source the frame is: at the start of a statement, or at what is under way.
    pub fn position(&self) -> u32 {
        let stop = self.function.debug.as_ref().and_then(|debug| debug.stop_at(self.offset));
        stop.map_or_else(|| self.function.locations.at(self.offset).point, |stop| stop.position)
    }

    /// Whether a `catch` clause covers where the frame is.
    pub(super) fn is_in_try(&self) -> bool {
        let mut handlers = self.function.handlers.iter();
        handlers.any(|it| it.kind == HandlerKind::Catch && it.range.contains(&self.offset))
    }

    fn scope(&self) -> &DebugScope {
        let scope = self.function.debug.as_ref().and_then(|debug| debug.scope_at(self.offset));
        scope.expect("the function was compiled for debugging")
    }

    /// Innermost first.
    pub fn scopes(&self) -> Vec<VisibleScope> {
        self.scope().visible(self.function.debug.as_ref().is_some_and(|it| it.is_in_module))
    }

    fn cell<'a>(&self, cx: &'a Context, source: CaptureSource) -> Value<'a> {
        let object = |root| cx.heap().persisted(root).and_then(Value::as_object);
        let held = match source {
            CaptureSource::Local(local) => {
                object(&self.cells).and_then(|it| it.dense_element(local.into()))
            }
            CaptureSource::Capture(index) => {
                let closure = object(&self.callee).and_then(|callee| callee.closure());
                closure.map(|closure| closure.captures()[usize::from(index)].get())
            }
            _ => None,
        };
        held.filter(|it| it.as_cell().is_some())
            .unwrap_or_else(|| cx.heap().new_cell(Value::HOLE).into())
    }

    /// A variable's value, unless it is not initialised yet.
    pub fn read(&self, cx: &Context, source: CaptureSource) -> Option<Local> {
        cx.root(self.cell(cx, source).as_cell()?.get().present())
    }

    /// Assigns any variable, even a constant.
    pub fn assign(&self, cx: &Context, source: CaptureSource, value: Local) {
        if let Some(cell) = self.cell(cx, source).as_cell() {
            cell.set(cx.heap(), value.inside(cx));
        }
    }

    /// `this`, unless `super()` has yet to give it.
    pub fn receiver(&self, cx: &Context) -> Option<Local> {
        self.read(cx, self.scope().receiver()?)
    }

    /// Runs code as a direct `eval` in this frame would.
    pub fn evaluate(&self, cx: &mut Context, text: &str) -> Result<Local> {
        let site = Some(&self.scope().site);
        let function = compile(cx, text, |source| compiler::compile_eval(source, site))?;
        let (heap, callee) = (cx.heap(), cx.persisted(&self.callee).inside(cx));
        let own =
            callee.as_object().and_then(|it| it.closure()).expect("a frame runs a closure").code;
        let code = Code::new(heap, own.realm, function, own.module);
        let closure =
            heap.new_closure(code, |index| self.cell(cx, code.function.captures[index].source));
        cx.call(cx.root(closure), Local::UNDEFINED, &[])
    }
}

/// Runs code as a script that the debugger neither lists nor pauses in.
pub fn evaluate_globally(cx: &mut Context, text: &str) -> Result<Local> {
    cx.run_script(compile(cx, text, compiler::compile_script)?)
}

/// The same for a console's input, which may declare a name again and may `await`. Says whether it
/// does await, in which case the value is a promise of the input's own.
pub fn evaluate_as_input(cx: &mut Context, text: &str) -> Result<(Local, bool)> {
    let script = compile(cx, text, compiler::compile_repl)?;
    let (awaits, was_allowed) = (script.can_suspend(), cx.allows_redeclaration());
    cx.allow_redeclaration(true);
    let result = cx.run_script(script);
    cx.allow_redeclaration(was_allowed);
    Ok((result?, awaits))
}

/// Text that is not valid JavaScript is read as TypeScript.
fn compile(
    cx: &Context,
    text: &str,
    compile_source: impl Fn(Arc<Source>) -> std::result::Result<Arc<Function>, SyntaxError>,
) -> Result<Arc<Function>> {
    let attempt = |text: &str| {
        let source = Arc::new(Source::new("[debugger]", text));
        undebugged(|| compile_source(source.clone())).map_err(|error| (source, error))
    };
    let function = attempt(text).or_else(|refusal| match to_javascript_if_typed(text) {
        Some(javascript) => attempt(&javascript),
        None => Err(refusal),
    });
    function.map_err(|(source, error)| cx.throw_syntax_error(&source, error))
}

fn undebugged<T>(compile: impl FnOnce() -> T) -> T {
    let earlier = Detail::Plain.choose();
    let compiled = compile();
    earlier.choose();
    compiled
}
