//! Running scripts, `eval` code and the functions that `Function` makes.

use super::{Args, Context, ErrorKind, Intrinsic, JsString, Local, Object, Origin, Result, Throw};
use crate::bytecode::{EvalOrigin, EvalSiteIndex, Function, Location, Source};
use crate::compiler::{self, SyntaxError};
use crate::heap::{Code, Value};
use std::cell::{Cell, RefCell};
use std::sync::Arc;

/// About what the tree and the code take while a source is compiled: a little for each byte, and much
/// more for each sign or line break, since nearly every node has one.
const COMPILING_BYTES_PER_BYTE: usize = 8;
const COMPILING_BYTES_PER_SIGN: usize = 256;

#[derive(Default)]
struct ScriptState {
    /// By the JavaScript that each was turned into.
    typescript: RefCell<foldhash::HashMap<String, Arc<str>>>,
    allows_redeclaration: Cell<bool>,
    syntax_error_place: RefCell<Option<(crate::heap::Persistent, Arc<Source>, Location)>>,
}

impl Context {
    /// A closure over compiled code that captures nothing.
    pub fn instantiate(&self, function: Arc<Function>) -> Object {
        assert!(function.captures.is_empty());
        let code = Code::new(self.heap(), self.heap().realm(), function, Value::UNDEFINED);
        self.root(self.heap().new_closure(code, |_| Value::UNDEFINED))
    }

    /// Runs a compiled script, and gives its completion value.
    pub fn run_script(&mut self, script: Arc<Function>) -> Result<Local> {
        self.call(self.instantiate(script), self.global(), &[])
    }

    /// Compiles and runs a script.
    pub fn evaluate(&mut self, source: Source) -> Result<Local> {
        let source = Arc::new(source);
        let script = compiler::compile_script(source.clone());
        self.run_script(script.map_err(|error| self.throw_syntax_error(&source, error))?)
    }

    /// The JavaScript for a TypeScript source.
    pub fn without_types(&self, source: Source) -> Result<String> {
        let javascript = match compiler::typescript::to_javascript(&source) {
            Ok(javascript) => javascript,
            Err(error) => return Err(self.throw_syntax_error(&Arc::new(source), error)),
        };
        if !compiler::Detail::is_plain() {
            let state = self.extension::<ScriptState>();
            state.typescript.borrow_mut().insert(javascript.clone(), source.text.into());
        }
        Ok(javascript)
    }

    /// What this JavaScript was made from, if a tool was watching then.
    pub fn typescript_of(&self, javascript: &str) -> Option<Arc<str>> {
        self.extension::<ScriptState>().typescript.borrow().get(javascript).cloned()
    }

    pub fn throw_syntax_error(&self, source: &Arc<Source>, error: SyntaxError) -> Throw {
        let exception = self.new_error(ErrorKind::SyntaxError, &error.message);
        let place = (self.persist(exception), source.clone(), error.location);
        self.extension::<ScriptState>().syntax_error_place.replace(Some(place));
        self.throw(exception)
    }

    /// Where in its source a syntax error lies, if it is the latest one.
    pub fn syntax_error_place(&self, exception: Local) -> Option<(Arc<Source>, Location)> {
        let state = self.extension::<ScriptState>();
        let latest = state.syntax_error_place.borrow();
        let (_, source, location) = latest
            .as_ref()
            .filter(|(error, ..)| self.persisted(error).strict_equals(self, exception))?;
        Some((source.clone(), *location))
    }

    pub fn indirect_eval(&mut self, text: JsString) -> Result<Local> {
        let function = self.compile_eval(text, None)?;
        self.run_script(function)
    }

    /// Evaluates code as a function nested in the running one.
    pub(super) fn direct_eval(&mut self, site: EvalSiteIndex, argument: Local) -> Result<Local> {
        let Some(text) = argument.as_string() else { return Ok(argument) };
        let function = self.compile_eval(text, Some(site))?;
        let (heap, frame) = (self.heap(), self.machine().current_frame());
        let code = Code::new(heap, frame.code.realm, function, frame.code.module);
        let closure =
            heap.new_closure(code, |index| frame.capture(code.function.captures[index].source));
        let (closure, this) = (self.root(closure), self.root(frame.this()));
        self.call(closure, this, &[])
    }

    /// Nothing can stop the compiler, so a script's own source is held to the limits beforehand.
    pub fn reserve_for_compiling(&mut self, text: &str) -> Result<()> {
        if text.len() > compiler::parse::MAX_SOURCE_LENGTH {
            // The parser refuses it.
            return Ok(());
        }
        let for_signs = count_signs(text).saturating_mul(COMPILING_BYTES_PER_SIGN);
        self.reserve(for_signs.saturating_add(text.len() * COMPILING_BYTES_PER_BYTE))
    }

    fn eval_origin(&self) -> Option<EvalOrigin> {
        let caller = self.machine().frames().next()?;
        let function = &caller.code.function;
        Some(EvalOrigin::new(function, function.locations.at(caller.offset()).point))
    }

    fn compile_eval(
        &mut self,
        text: JsString,
        site: Option<EvalSiteIndex>,
    ) -> Result<Arc<Function>> {
        self.ensure_can_compile_strings()?;
        let caller = self.machine().frames().next().map(|frame| frame.code.function.clone());
        self.reserve(text.length(self))?;
        let source = Source::from_text("", text.text(self)).made_by(self.eval_origin());
        self.work(source.text.len())?;
        let site =
            site.zip(caller.as_ref()).map(|(site, caller)| &caller.eval_sites[usize::from(site)]);
        self.compile_once(
            source,
            Origin::Eval(site.map(|site| site.scope.clone())),
            |cx, source| {
                cx.reserve_for_compiling(&source.text)?;
                compiler::compile_eval(source, site).map_err(|error| cx.syntax_error(error.message))
            },
        )
    }

    /// <https://tc39.es/ecma262/#sec-createdynamicfunction>
    pub fn new_dynamic_function(
        &mut self,
        args: Args,
        is_async: bool,
        is_generator: bool,
        fallback_prototype: &'static Intrinsic,
    ) -> Result<Local> {
        let mut parts = Vec::with_capacity(args.len());
        let mut length = 0;
        for part in args.rest(self, 0) {
            let part = part.to_string(self)?;
            length += part.length(self);
            self.check_string_length(length)?;
            self.reserve(length)?;
            parts.push(Source::from_text("", part.text(self)).text);
        }
        self.ensure_can_compile_strings()?;
        let (body, parameters) = (parts.pop().unwrap_or_default(), parts.join(","));
        self.work(length)?;
        let (source, brace) =
            compiler::dynamic_function_source(&parameters, &body, is_async, is_generator);
        drop((parameters, body));
        let source = source.made_by(self.eval_origin());
        let function = self.compile_once(source, Origin::Function { brace }, |cx, source| {
            cx.reserve_for_compiling(&source.text)?;
            compiler::compile_dynamic_function(source, brace)
                .map_err(|error| cx.syntax_error(error.message))
        })?;
        let function = self.instantiate(function);
        if let Some(new_target) = args.new_target() {
            let prototype = new_target.prototype_for_instance(self, fallback_prototype)?;
            function.try_set_prototype(self, Some(prototype))?;
        }
        Ok(function.into())
    }

    /// Lets a script declare a top-level `let`, `const` or `class` again, as a REPL does.
    pub fn allow_redeclaration(&self, is_allowed: bool) {
        self.extension::<ScriptState>().allows_redeclaration.set(is_allowed);
    }

    pub fn allows_redeclaration(&self) -> bool {
        self.extension::<ScriptState>().allows_redeclaration.get()
    }
}

fn count_signs(text: &str) -> usize {
    let is_sign = |byte: &u8| byte.is_ascii_punctuation() | matches!(byte, b'\n' | b'\r');
    // Summing in bytes lets the compiler use the widest vectors.
    let count = |chunk: &[u8]| chunk.iter().map(|byte| u8::from(is_sign(byte))).sum::<u8>();
    text.as_bytes().chunks(128).map(|chunk| usize::from(count(chunk))).sum()
}
