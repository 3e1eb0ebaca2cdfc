//! Assembling a function on its first call, by parsing its text again.
//!
//! No tree is kept meanwhile, since a tree takes about fifteen times the memory of its text.

use super::assembler::Assembler;
use super::outline::Outlines;
use super::parse::{self, Fragment};
use super::scope::shape::Shape;
use super::scope::{self, Captured, Outside, atom_of};
use super::{SyntaxError, timing};
use crate::base::stack::StackLimit;
use crate::bytecode::*;
use std::ops::Range;
use std::sync::Arc;
use swc_ecma_ast::{Decl, Expr, Ident, Stmt};

pub const MISMATCH: &str = "Compiled code does not match its source";

/// The recipe of a function that has been checked but not assembled.
#[derive(Debug)]
pub struct Unassembled {
    /// From the first parameter, or else the body. An arrow's is all of it.
    pub text: Range<u32>,
    /// One for each of the function's captures.
    pub captured: Box<[Captured]>,
    /// Absent if nothing within is deferred in its turn.
    pub outlines: Option<Arc<Outlines>>,
    pub has_parameters: bool,
    pub has_own_name: bool,
    pub is_in_module: bool,
}

impl Recipe for Unassembled {
    fn make(&self, function: &Function) -> Box<Body> {
        let body = timing::as_parsing(|| {
            let fragment = self.fragment(function)?;
            parse::with_fragment(&function.source, &fragment, |statement, stack| {
                timing::as_assembling(|| self.assemble(function, statement, stack))
            })
        });
        Box::new(body.unwrap_or_else(|error| throwing_body(function, &error.message)))
    }
}

impl Unassembled {
    /// The function as a statement, with the bodies that stay deferred blanked out.
    fn fragment(&self, function: &Function) -> Result<Fragment, SyntaxError> {
        let mut opening = String::new();
        if function.kind != FunctionKind::Arrow {
            let has = |flag, text| if function.flags.contains(flag) { text } else { "" };
            opening = [
                has(FunctionFlags::ASYNC, "async "),
                "function",
                has(FunctionFlags::GENERATOR, "*"),
                if self.has_parameters { " f(" } else { " f()" },
            ]
            .concat();
        }
        let outlines = self.outlines.iter();
        let mut blanks: Vec<_> = outlines.flat_map(|it| it.bodies_in(self.text.clone())).collect();
        blanks.reverse();
        Fragment::new(&function.source, opening, self.text.clone(), &blanks, self.is_in_module)
            .ok_or_else(mismatch)
    }

    fn assemble(
        &self,
        function: &Function,
        statement: &Stmt,
        stack: StackLimit,
    ) -> Result<Body, SyntaxError> {
        let own_name = self.has_own_name.then(|| Ident::from(atom_of(&function.name)));
        let mut root = match (statement, statement.as_expr().map(|it| &*it.expr)) {
            (Stmt::Decl(Decl::Fn(it)), _) => Shape::function(&it.function, function.kind),
            (_, Some(Expr::Arrow(arrow))) => Shape::arrow(arrow),
            _ => return Err(mismatch()),
        };
        (root.own_name, root.span) = (own_name.as_ref(), parse::span(function.location));
        let outside = Outside::Captures {
            function,
            captured: &self.captured,
            is_in_module: self.is_in_module,
        };
        let scopes =
            scope::analyze(&root, &function.source, outside, self.outlines.clone(), stack)?;
        Assembler::new(&root, &scopes, &function.source, stack).assemble_body(&root, function)
    }
}

fn mismatch() -> SyntaxError {
    SyntaxError::new(MISMATCH, Location::default())
}

/// The body of a function that is past one of the assembler's limits.
pub fn throwing_body(function: &Function, message: &str) -> Body {
    let mut code = Vec::new();
    Instruction::ThrowError { kind: ErrorKind::SyntaxError, message: ConstantIndex(0) }
        .encode(&mut code);
    Body {
        local_count: function.parameter_count,
        code: code.into(),
        locations: LocationTable::new(&[(0, function.location)]),
        constants: Box::new([Constant::String(Arc::new(message.into()))]),
        is_stand_in: true,
        ..Body::default()
    }
}
