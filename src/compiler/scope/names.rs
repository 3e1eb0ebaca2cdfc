//! The names of one scope, in the order in which they are declared.

use super::BindingId;
use foldhash::HashMap;
use smallvec::SmallVec;
use swc_atoms::Atom;

/// Most scopes have no more names than this, and comparing with each is quicker than hashing.
const COMPARED: usize = 8;

#[derive(Default)]
pub struct Names {
    list: SmallVec<[(Atom, BindingId); 2]>,
    /// All of them, once there are too many to compare.
    table: Option<Box<HashMap<Atom, BindingId>>>,
}

impl Names {
    #[inline]
    pub fn get(&self, name: &Atom) -> Option<BindingId> {
        match &self.table {
            Some(table) => table.get(name).copied(),
            None => self.list.iter().find(|(known, _)| known == name).map(|&(_, binding)| binding),
        }
    }

    /// The name must be new here.
    pub fn add(&mut self, name: &Atom, binding: BindingId) {
        self.list.push((name.clone(), binding));
        if let Some(table) = &mut self.table {
            table.insert(name.clone(), binding);
        } else if self.list.len() > COMPARED {
            self.table = Some(Box::new(self.list.iter().cloned().collect()));
        }
    }

    pub fn in_order(&self) -> &[(Atom, BindingId)] {
        &self.list
    }
}
