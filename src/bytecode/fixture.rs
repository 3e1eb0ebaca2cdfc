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
    let body = Body {
        local_count: 2,
        temporary_count: 2,
        code: code.into(),
        constants: Box::new([Constant::String(name("x"))]),
        labels: labels.iter().map(target).collect(),
        ..Body::default()
    };
    Function {
        name: name("sample"),
        kind: FunctionKind::Ordinary,
        flags: FunctionFlags::empty(),
        length: 1,
        parameter_count: 1,
        captures: Box::default(),
        source: Arc::new(Source::new("sample.js", "")),
        location: Location::default(),
        footprint: 0,
        body: body.into(),
    }
}

impl std::ops::DerefMut for Function {
    fn deref_mut(&mut self) -> &mut Body {
        match &mut self.body {
            LazyBody::Ready(body) => body,
            LazyBody::Deferred(..) => panic!("a fixture has its body"),
        }
    }
}
