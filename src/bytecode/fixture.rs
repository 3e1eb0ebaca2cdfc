//! Hand-assembled functions for tests.

use super::*;
use std::sync::Arc;

pub fn name(text: &str) -> Name {
    Arc::new(text.into())
}

/// A function with two locals, two temporaries and one constant: the string `x`. Each label is given
/// as the index of its instruction and its depth.
pub fn function(instructions: &[Instruction], labels: &[(usize, u32)]) -> Function {
    let mut code = Vec::new();
    let mut offsets = vec![0];
    for instruction in instructions {
        instruction.encode(&mut code);
        offsets.push(code.len() as u32);
    }
    let target = |&(index, depth): &(usize, u32)| LabelTarget { offset: offsets[index], depth };
    Function {
        name: name("sample"),
        kind: FunctionKind::Ordinary,
        flags: FunctionFlags::empty(),
        length: 1,
        parameter_count: 1,
        local_count: 2,
        temporary_count: 2,
        footprint: 0,
        code: code.into(),
        locations: LocationTable::default(),
        constants: Box::new([Constant::String(name("x"))]),
        labels: labels.iter().map(target).collect(),
        handlers: Box::default(),
        switches: Box::default(),
        captures: Box::default(),
        functions: Box::default(),
        eval_sites: Box::default(),
        variables: Box::default(),
        source: Arc::new(Source::new("sample.js", "")),
        location: Location::default(),
    }
}
