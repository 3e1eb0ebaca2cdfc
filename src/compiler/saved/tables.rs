//! How the tables of functions, modules, scopes and outlines are saved.

use super::field::{Field, Reader, Writer, conversions, enumerations, structures};
use super::function::{read_all, write_all};
use crate::bytecode::*;
use crate::compiler::outline::{FreeName, Needs, Outline, Outlines};
use crate::compiler::scope::{BindingKind, Captured, ScopeKind, ScopeTraits};
use crate::compiler::scope::{OuterBinding, OuterScope, Surroundings};
use num_bigint::BigInt;
use std::sync::Arc;

structures! {
    LocalIndex { 0 }
    CaptureIndex { 0 }
    Label { 0 }
    Location { start, end, point }
    TemplateString { cooked, raw }
    GlobalDeclarations { functions, variables, block_functions, mutable, constant }
    LabelTarget { offset, depth }
    Handler { range, target, kind }
    SwitchTable { first, targets, otherwise }
    Capture { name, source }
    Variable { name, local, range }

    ModuleRequest { specifier, attributes, location }
    ModuleVariable { name, import }
    Import { request, name, location }
    Export { name, target }

    Surroundings { scopes, is_strict }
    OuterScope { traits, bindings }
    ScopeTraits { kind, binds_this, is_field_initializer }
    OuterBinding { name, kind, source }
    Captured { opens, kind, is_cell }
    FreeName { 0 }
    Outline { body, free, needs, is_strict }
}

enumerations! {
    HandlerKind {
        0 => Catch,
        1 => Cleanup,
        2 => Reject,
    }
    FunctionKind {
        0 => Script,
        1 => Eval,
        2 => Module,
        3 => Ordinary,
        4 => Arrow,
        5 => Method,
        6 => BaseConstructor,
        7 => DerivedConstructor,
    }
    Constant {
        0 => Number { 0: number },
        1 => String { 0: text },
        2 => BigInt { 0: integer },
        3 => Regexp { pattern: pattern, flags: flags },
        4 => Template { 0: strings },
        5 => Declarations { 0: declarations },
    }
    CaptureSource {
        0 => Local { 0: local },
        1 => Capture { 0: capture },
        2 => This,
        3 => Callee,
        4 => Module { 0: variable },
    }
    ExportTarget {
        0 => Variable { 0: variable },
        1 => Reexport { 0: import },
    }
    ScopeKind {
        0 => Outward,
        1 => Body,
        2 => Parameters,
        3 => Name,
        4 => Block,
        5 => Loop,
        6 => Switch,
        7 => Catch,
        8 => With,
        9 => Members,
    }
    BindingKind {
        0 => Var,
        1 => Function,
        2 => Parameter,
        3 => CatchParameter,
        4 => Let,
        5 => Const,
        6 => FunctionName,
        7 => Arguments,
        8 => This,
        9 => DerivedThis,
        10 => NewTarget,
        11 => Callee,
        12 => Variables,
        13 => Hidden,
        14 => PrivateField,
        15 => PrivateMethod { is_static: is_static },
        16 => PrivateAccessor { is_static: is_static, has_getter: has_getter },
    }
}

conversions! {
    FunctionFlags as u8: FunctionFlags::bits, FunctionFlags::from_bits;
    Needs as u8: Needs::bits, Needs::from_bits;
}

impl Field for BigInt {
    fn write(&self, writer: &mut Writer) {
        writer.block(&self.to_signed_bytes_le());
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        reader.block().map(Self::from_signed_bytes_le)
    }
}

impl Field for LocationTable {
    fn write(&self, writer: &mut Writer) {
        writer.block(self.as_bytes());
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        reader.block().map(Self::from_bytes)
    }
}

impl Field for EvalSite {
    fn write(&self, writer: &mut Writer) {
        self.scope.downcast_ref::<Surroundings>().expect("the assembler made it").write(writer);
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        Some(Self { scope: Arc::new(Surroundings::read(reader)?) })
    }
}

impl Field for Outlines {
    fn write(&self, writer: &mut Writer) {
        self.functions.write(writer);
        self.free.write(writer);
        self.names.write(writer);
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        let functions: Vec<Outline> = Field::read(reader)?;
        let free: Vec<FreeName> = Field::read(reader)?;
        let names: Vec<_> = Field::read(reader)?;
        let is_sound = |it: &Outline| it.free.end as usize <= free.len() && !it.body.is_empty();
        (functions.iter().all(is_sound) && free.iter().all(|name| name.index() < names.len()))
            .then_some(Self { functions, free, names })
    }
}

impl Field for Module {
    fn write(&self, writer: &mut Writer) {
        write_all(writer, &[self.prologue.clone(), self.body.clone()]);
        self.requests.write(writer);
        self.variables.write(writer);
        self.exports.write(writer);
        self.star_exports.write(writer);
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        let [prologue, body] = read_all(reader)?.try_into().ok()?;
        Some(Self {
            prologue,
            body,
            requests: Field::read(reader)?,
            variables: Field::read(reader)?,
            exports: Field::read(reader)?,
            star_exports: Field::read(reader)?,
        })
    }
}
