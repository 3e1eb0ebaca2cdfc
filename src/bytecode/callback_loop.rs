//! The loops of the array methods that call back for each element, as bytecode.
//!
//! Compiled code inlines one of these, and the callback within it, where it has checked all that the
//! builtin would before its loop. If a guard then fails, the interpreter has a frame to finish.

use super::Instruction::{self, *};
use super::{
    Body, Count, Function, FunctionFlags, FunctionKind, Label, LabelTarget, LocalIndex, Location,
    Source,
};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallbackLoop {
    ForEach,
    Map,
    Filter,
    Some,
    Every,
    Find,
    FindIndex,
    Reduce,
}

// The array is `this`, and these are the parameters.
const CALLBACK: LocalIndex = LocalIndex(0);
const CALLBACK_THIS: LocalIndex = LocalIndex(1);
const INDEX: LocalIndex = LocalIndex(2);
const LENGTH: LocalIndex = LocalIndex(3);
/// What the method gives if it comes to the end: an empty array to fill, or a first total.
const RESULT: LocalIndex = LocalIndex(4);
const PARAMETER_COUNT: u32 = 5;
const ELEMENT: LocalIndex = LocalIndex(PARAMETER_COUNT);

const ROUND: Label = Label(0);
const HOLE: Label = Label(1);
const NEXT: Label = Label(2);
const END: Label = Label(3);

const fn load(local: LocalIndex) -> Instruction {
    LoadLocal { local }
}

#[derive(Default)]
struct Writer {
    code: Vec<u8>,
    labels: [LabelTarget; 4],
}

impl Writer {
    fn emit(&mut self, instructions: &[Instruction]) {
        instructions.iter().for_each(|instruction| instruction.encode(&mut self.code));
    }

    /// The stack is empty at every label.
    fn bind(&mut self, label: Label) {
        self.labels[usize::from(label)].offset = self.code.len() as u32;
    }
}

impl CallbackLoop {
    /// Takes the callback, its `this`, the first index, the length and a first result.
    pub fn function(self) -> Function {
        let mut out = Writer::default();
        out.bind(ROUND);
        out.emit(&[load(INDEX), load(LENGTH), Less, JumpUnless { to: END }]);
        if !matches!(self, Self::Find | Self::FindIndex) {
            out.emit(&[load(INDEX), LookupThis, In, JumpUnless { to: HOLE }]);
        }
        out.emit(&[LookupThis, load(INDEX), GetElement, StoreLocal { local: ELEMENT }]);
        out.emit(&[load(CALLBACK), load(CALLBACK_THIS)]);
        let total: &[_] = if self == Self::Reduce { &[load(RESULT)] } else { &[] };
        out.emit(total);
        let arguments = Count(3 + total.len() as u32);
        out.emit(&[load(ELEMENT), load(INDEX), LookupThis, Call { arguments }]);
        self.use_answer(&mut out);
        out.bind(HOLE);
        if self == Self::Map {
            out.emit(&[load(RESULT), AddHole, Pop]);
        }
        out.bind(NEXT);
        out.emit(&[load(INDEX), Increment, StoreLocal { local: INDEX }, Jump { to: ROUND }]);
        out.bind(END);
        out.emit(&[load(RESULT), Return]);

        let mut source = Source::new("", "");
        source.is_host = true;
        let body = Body {
            local_count: PARAMETER_COUNT + 1,
            temporary_count: 2 + arguments.0,
            code: out.code.into(),
            labels: out.labels.into(),
            ..Body::default()
        };
        Function {
            name: Arc::new(format!("{self:?}").as_str().into()),
            kind: FunctionKind::Method,
            flags: FunctionFlags::STRICT,
            length: 0,
            parameter_count: PARAMETER_COUNT,
            captures: Box::default(),
            source: Arc::new(source),
            location: Location::default(),
            footprint: 0,
            body: body.into(),
        }
    }

    /// [answer] -> []
    fn use_answer(self, out: &mut Writer) {
        let append = [load(RESULT), load(ELEMENT), AddElement, Pop];
        match self {
            Self::ForEach => out.emit(&[Pop]),
            Self::Map => {
                out.emit(&[StoreLocal { local: ELEMENT }]);
                out.emit(&append);
                out.emit(&[Jump { to: NEXT }]);
            }
            Self::Filter => {
                out.emit(&[JumpUnless { to: NEXT }]);
                out.emit(&append);
            }
            Self::Some => out.emit(&[JumpUnless { to: NEXT }, PushTrue, Return]),
            Self::Every => out.emit(&[JumpIf { to: NEXT }, PushFalse, Return]),
            Self::Find => out.emit(&[JumpUnless { to: NEXT }, load(ELEMENT), Return]),
            Self::FindIndex => out.emit(&[JumpUnless { to: NEXT }, load(INDEX), Return]),
            Self::Reduce => out.emit(&[StoreLocal { local: RESULT }]),
        }
    }
}

#[test]
fn every_loop_is_valid() {
    use CallbackLoop::*;
    for kind in [ForEach, Map, Filter, Some, Every, Find, FindIndex, Reduce] {
        assert_eq!(super::verifier::verify_made(&kind.function()), Ok(()));
    }
}
