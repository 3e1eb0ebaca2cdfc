//! One function, as a header and a body. Scripts, modules and `eval` code are functions too.

use super::table::{read_number, write_number};
use super::{CaptureIndex, DebugInfo, Encode, Instruction, Label, LocalIndex, Location, Source};
use crate::base::text::TextBuffer;
use num_bigint::BigInt;
use std::any::Any;
use std::fmt::Debug;
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

/// A name or string, shared by all the functions of one source that use it.
pub type Name = Arc<TextBuffer>;

/// What it takes to make a closure. It dereferences to its [`Body`], which may be made only then.
#[derive(Debug)]
pub struct Function {
    /// The initial `name` property; empty for an anonymous function.
    pub name: Name,
    pub kind: FunctionKind,
    pub flags: FunctionFlags,
    /// The `length` property.
    pub length: u32,
    /// How many locals receive arguments: all parameters but a rest parameter.
    pub parameter_count: u32,
    pub captures: Box<[Capture]>,
    pub source: Arc<Source>,
    /// The text that `toString` gives: for a constructor, its whole class.
    pub location: Location,
    /// About how many bytes this and the functions in it held when made, apart from the source.
    pub footprint: usize,
    pub body: LazyBody,
}

/// What it takes to run a function.
#[derive(Debug, Default)]
pub struct Body {
    /// How many locals there are, parameters included.
    pub local_count: u32,
    /// The deepest that the operand stack gets.
    pub temporary_count: u32,
    pub code: Box<[u8]>,
    pub locations: LocationTable,
    pub constants: Box<[Constant]>,
    pub labels: Box<[LabelTarget]>,
    /// In the order in which they end: the first whose range holds the throwing instruction catches.
    pub handlers: Box<[Handler]>,
    pub switches: Box<[SwitchTable]>,
    pub functions: Box<[Arc<Function>]>,
    pub eval_sites: Box<[EvalSite]>,
    /// What each local is called, for listings and debuggers.
    pub variables: Box<[Variable]>,
    pub debug: Option<Box<DebugInfo>>,
    /// It only throws, because the real one could not be made. It is never saved.
    pub is_stand_in: bool,
}

/// A body, or the way to make it when it is first wanted.
#[derive(Debug)]
pub enum LazyBody {
    Ready(Box<Body>),
    Deferred(OnceLock<Box<Body>>, Box<dyn Recipe>),
}

/// How the compiler makes a body later: by assembling its text, or by decoding it.
pub trait Recipe: Any + Debug + Send + Sync {
    /// This cannot fail. A function that cannot be assembled gets a body that throws.
    fn make(&self, function: &Function) -> Box<Body>;
}

impl LazyBody {
    pub fn deferred(recipe: impl Recipe) -> Self {
        Self::Deferred(OnceLock::new(), Box::new(recipe))
    }

    /// The body, if it has been made.
    #[inline]
    pub fn get(&self) -> Option<&Body> {
        match self {
            Self::Ready(body) => Some(body),
            Self::Deferred(body, _) => body.get().map(|body| &**body),
        }
    }
}

impl From<Body> for LazyBody {
    fn from(body: Body) -> Self {
        Self::Ready(Box::new(body))
    }
}

impl Deref for Function {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.body.get().unwrap_or_else(|| self.make_body())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Script,
    Eval,
    Module,
    /// Written with the `function` keyword.
    Ordinary,
    Arrow,
    /// Also a getter, a setter, or the initialiser of a class's fields.
    Method,
    BaseConstructor,
    DerivedConstructor,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FunctionFlags: u8 {
        const STRICT = 1;
        const ASYNC = 1 << 1;
        const GENERATOR = 1 << 2;
        /// Reads its arguments as passed, with `LOAD_ARGUMENTS`, `MAKE_REST` or their like. They
        /// are gone once the frame has suspended.
        const VARIADIC = 1 << 3;
        /// Sloppy, with simple parameters: `arguments.callee` is the function.
        const SLOPPY_ARGUMENTS = 1 << 4;
    }
}

#[derive(Debug)]
pub enum Constant {
    Number(f64),
    String(Name),
    BigInt(Box<BigInt>),
    Regexp { pattern: Name, flags: Name },
    Template(Box<[TemplateString]>),
    Declarations(Box<GlobalDeclarations>),
}

#[derive(Debug)]
pub struct TemplateString {
    /// Absent after an invalid escape.
    pub cooked: Option<Name>,
    pub raw: Name,
}

/// What a script, or a sloppy `eval` outside any function, adds to the global scope.
#[derive(Debug, Default)]
pub struct GlobalDeclarations {
    pub functions: Vec<Name>,
    pub variables: Vec<Name>,
    /// Functions in sloppy blocks, which get a global variable only where nothing is in its way.
    pub block_functions: Vec<Name>,
    /// `let` and `class`.
    pub mutable: Vec<Name>,
    pub constant: Vec<Name>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct LabelTarget {
    pub offset: u32,
    /// The depth of the operand stack on arrival.
    pub depth: u32,
}

#[derive(Clone, Debug)]
pub struct Handler {
    pub range: Range<u32>,
    /// Reached with the stack cut back, and the exception pushed, to this label's depth.
    pub target: Label,
    pub kind: HandlerKind,
}

/// What a handler is for. Only tools ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandlerKind {
    /// A `catch` clause.
    Catch,
    /// A `finally` block, or the assembler's own tidying, after which the exception carries on.
    Cleanup,
    /// The end of an async function, which rejects its promise.
    Reject,
}

#[derive(Debug)]
pub struct SwitchTable {
    pub first: i32,
    pub targets: Box<[Label]>,
    pub otherwise: Label,
}

#[derive(Clone, Debug)]
pub struct Capture {
    pub name: Name,
    pub source: CaptureSource,
}

/// What a new closure copies from the frame that makes it: a value or a cell, as it lies there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureSource {
    Local(LocalIndex),
    Capture(CaptureIndex),
    /// The frame's `this`, which never changes outside a derived constructor.
    This,
    /// The running closure.
    Callee,
    /// The cell of a module's variable, by its index in `Module::variables`.
    Module(u32),
}

/// A call that may be a direct `eval`. Its code is compiled as a function nested here, whose
/// captures name this frame's locals and captures.
#[derive(Debug)]
pub struct EvalSite {
    /// The compiler's own description of the scopes around the call.
    pub scope: Arc<dyn Any + Send + Sync>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub local: LocalIndex,
    /// The code over which the local holds this variable.
    pub range: Range<u32>,
}

impl Body {
    /// Each instruction with its offset.
    pub fn instructions(&self) -> impl Iterator<Item = (u32, Instruction)> {
        let mut rest = &*self.code;
        std::iter::from_fn(move || {
            let offset = (self.code.len() - rest.len()) as u32;
            Some((offset, Instruction::decode(&mut rest)?))
        })
    }

    pub fn instruction_at(&self, offset: u32) -> Option<Instruction> {
        Instruction::decode(&mut self.code.get(offset as usize..)?)
    }
}

impl Function {
    #[cold]
    #[inline(never)]
    fn make_body(&self) -> &Body {
        let body = match &self.body {
            LazyBody::Ready(body) => body,
            LazyBody::Deferred(body, recipe) => body.get_or_init(|| recipe.make(self)),
        };
        debug_assert_eq!(super::verifier::verify_made(self), Ok(()));
        body
    }

    pub fn is_constructor(&self) -> bool {
        self.is_class() || (self.kind == FunctionKind::Ordinary && !self.can_suspend())
    }

    pub fn is_class(&self) -> bool {
        matches!(self.kind, FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor)
    }

    pub fn can_suspend(&self) -> bool {
        self.flags.intersects(FunctionFlags::ASYNC | FunctionFlags::GENERATOR)
    }
}

/// The location of each instruction, stored as differences wherever it changes.
#[derive(Debug, Default)]
pub struct LocationTable {
    pub(super) bytes: Box<[u8]>,
    /// Places to start reading from, so that a long function is not read from its beginning each time.
    marks: OnceLock<Box<[Mark]>>,
}

/// What reading a location table has come to, after some entry.
#[derive(Clone, Copy, Debug, Default)]
struct Mark {
    position: usize,
    offset: u32,
    start: u32,
}

/// Writes the bytes of a [`LocationTable`].
#[derive(Default)]
pub struct LocationWriter {
    pub bytes: Vec<u8>,
    last_offset: u32,
    last: Location,
}

impl LocationWriter {
    /// Gives the location of the next instruction.
    #[inline]
    pub fn note(&mut self, offset: u32, location: Location) {
        if location == self.last && !self.bytes.is_empty() {
            return;
        }
        let Location { start, end, point } = location;
        write_number(&mut self.bytes, offset - self.last_offset);
        for (to, from) in [(start, self.last.start), (end, start), (point, start)] {
            write_number(&mut self.bytes, (to.wrapping_sub(from) as i32).to_bits());
        }
        (self.last_offset, self.last) = (offset, location);
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        (self.last_offset, self.last) = Default::default();
    }
}

impl LocationTable {
    const ENTRIES_PER_MARK: usize = 32;

    /// `entries` gives the offsets at which the location changes, in order.
    pub fn new(entries: &[(u32, Location)]) -> Self {
        let mut writer = LocationWriter::default();
        entries.iter().for_each(|&(offset, location)| writer.note(offset, location));
        Self::from_bytes(&writer.bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self { bytes: bytes.into(), marks: OnceLock::new() }
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn entries(&self) -> impl Iterator<Item = (u32, Location)> {
        self.entries_after(Mark::default()).map(|(mark, location)| (mark.offset, location))
    }

    fn entries_after(&self, mut mark: Mark) -> impl Iterator<Item = (Mark, Location)> {
        let mut bytes = &self.bytes[mark.position..];
        std::iter::from_fn(move || {
            let offset = mark.offset.checked_add(read_number(&mut bytes)?)?;
            let mut difference = || i32::from_bits(read_number(&mut bytes)?);
            let start = mark.start.wrapping_add_signed(difference()?);
            let end = start.wrapping_add_signed(difference()?);
            let point = start.wrapping_add_signed(difference()?);
            mark = Mark { position: self.bytes.len() - bytes.len(), offset, start };
            Some((mark, Location { start, end, point }))
        })
    }

    pub fn at(&self, offset: u32) -> Location {
        let marks = self.marks.get_or_init(|| {
            let all = self.entries_after(Mark::default()).map(|(mark, _)| mark);
            all.skip(Self::ENTRIES_PER_MARK).step_by(Self::ENTRIES_PER_MARK).collect()
        });
        // The last mark that is passed may come just after the wanted entry, so take the one before.
        let passed = marks.partition_point(|mark| mark.offset <= offset);
        let mark = passed.checked_sub(2).map(|index| marks[index]).unwrap_or_default();
        let reached = self.entries_after(mark).take_while(|(mark, _)| mark.offset <= offset);
        reached.last().map(|(_, location)| location).unwrap_or_default()
    }
}
