//! Estimates the memory that bytecode holds, so that it counts toward collection and the limit.

use super::{Body, Constant, Function, Source};

/// What an allocator adds to a block, in rounding and bookkeeping.
const BLOCK_OVERHEAD: usize = 8;
/// A name apart from its text, which is counted with the source.
const NAME_BYTES: usize = 64;
/// What one use of a name counts as: some are shared with other functions.
const NAME_SHARE: usize = NAME_BYTES * 5 / 8;
/// The description of the scopes around a direct `eval`.
const EVAL_SITE_BYTES: usize = 512;
/// What a deferred function keeps for its first call.
const RECIPE_BYTES: usize = 96;

impl Function {
    /// Fills in `footprint`, which the nested functions must have already. A deferred body is
    /// counted once it is made.
    pub fn measured(mut self) -> Self {
        let header = size_of::<Self>() + 2 * size_of::<usize>() + size_of_val(&*self.captures);
        let body = self.body.get().map_or(RECIPE_BYTES, Body::body_footprint);
        self.footprint = header + 2 * BLOCK_OVERHEAD + body;
        self
    }
}

impl Body {
    pub fn body_footprint(&self) -> usize {
        let blocks = [
            size_of::<Self>(),
            self.code.len(),
            self.locations.bytes.len(),
            size_of_val(&*self.constants),
            size_of_val(&*self.labels),
            size_of_val(&*self.handlers),
            size_of_val(&*self.switches),
            size_of_val(&*self.functions),
            size_of_val(&*self.variables),
            self.eval_sites.len() * EVAL_SITE_BYTES,
        ];
        let own = blocks.iter().map(|&bytes| bytes + usize::from(bytes > 0) * BLOCK_OVERHEAD);
        own.sum::<usize>()
            + self.variables.len() * NAME_SHARE
            + self.constants.iter().map(Constant::footprint).sum::<usize>()
            + self.switches.iter().map(|table| size_of_val(&*table.targets)).sum::<usize>()
            + self.functions.iter().map(|nested| nested.footprint).sum::<usize>()
    }
}

impl Constant {
    fn footprint(&self) -> usize {
        match self {
            Self::Number(_) => 0,
            Self::String(_) => NAME_SHARE,
            Self::BigInt(_) | Self::Regexp { .. } => NAME_BYTES,
            Self::Template(strings) => strings.len() * 2 * NAME_BYTES,
            Self::Declarations(names) => {
                let lists = [&names.functions, &names.variables, &names.mutable, &names.constant];
                lists.iter().map(|list| list.len() * NAME_BYTES).sum()
            }
        }
    }
}

impl Source {
    /// The text, and as much again for the names and strings that are copied from it.
    pub fn footprint(&self) -> usize {
        size_of::<Self>() + self.name.len() + 2 * self.text.len()
    }
}
