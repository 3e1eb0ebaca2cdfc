//! What fast paths take for granted about a realm's builtins, remembered until any of it changes.

use super::{Core, Heap, Lookup, ObjectRef, PropertyKey, Read, Realm, Validity};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::rc::Rc;

macro_rules! premises {
    ($($(#[$doc:meta])* $premise:ident of $prototype:ident,)*) => {
        /// Something that is true of an object unless a script has seen to it that it is not.
        #[derive(Clone, Copy)]
        pub enum Premise { $($(#[$doc])* $premise,)* }

        const PROTOTYPES: &[Core] = &[$(Core::$prototype),*];
    };
}

premises! {
    /// Iterating over the array is reading its elements in order.
    ArrayIteration of ArrayPrototype,
    /// The array's methods make ordinary arrays.
    ArraySpecies of ArrayPrototype,
    /// The promise's `constructor` is `Promise`, which is its own species.
    PromiseSpecies of PromisePrototype,
}

/// For each premise that has been found true of objects with nothing of their own: while it stays so.
#[derive(Default)]
pub(super) struct Premises([RefCell<Option<Rc<Validity>>>; PROTOTYPES.len()]);

/// Reads properties, and gathers the cells that fall when what it has read changes.
pub struct Evidence<'a, 'gc> {
    heap: &'a Heap<'gc>,
    /// None if the outcome is not to be remembered.
    validities: Option<SmallVec<[Rc<Validity>; 4]>>,
}

impl<'gc> Evidence<'_, 'gc> {
    /// The object must be the premise's subject, or an intrinsic.
    pub fn read(&mut self, object: ObjectRef<'gc>, key: PropertyKey<'gc>) -> Read<'gc> {
        let heap = self.heap;
        self.validities = self.validities.take().and_then(|mut validities| {
            let Lookup::Found(found) = object.lookup(heap, key) else { return None };
            validities.push(found.holder.watch_slot(heap, found.slot)?);
            validities.push(match object.is_prototype() {
                true => object.heirs_validity(heap),
                false => object.shape().chain_validity(heap),
            });
            Some(validities)
        });
        object.read(heap, key)
    }

    /// The object that a data property holds.
    pub fn object(&mut self, of: ObjectRef<'gc>, key: PropertyKey<'gc>) -> Option<ObjectRef<'gc>> {
        if let Read::Value(value) = self.read(of, key) { value.as_object() } else { None }
    }
}

impl<'gc> ObjectRef<'gc> {
    /// Whether a premise holds of this object. `check` finds out, from nothing but its evidence.
    #[inline(always)]
    pub fn upholds(
        self,
        heap: &Heap<'gc>,
        realm: Realm<'gc>,
        premise: Premise,
        check: impl FnOnce(&mut Evidence<'_, 'gc>) -> bool,
    ) -> bool {
        let shape = self.shape();
        let is_usual = shape.slot_count() == 0
            && !shape.is_unique()
            && shape.prototype == Some(realm.core(heap, PROTOTYPES[premise as usize]));
        let known = &realm.premises.0[premise as usize];
        (is_usual && known.borrow().as_ref().is_some_and(|validity| validity.is_valid()))
            || find_out(heap, is_usual.then_some(known), check)
    }
}

impl Realm<'_> {
    /// A cell that falls with a premise, if that is known to hold of objects with nothing of their own.
    pub fn premise(self, premise: Premise) -> Option<Rc<Validity>> {
        self.premises.0[premise as usize].borrow().clone().filter(|validity| validity.is_valid())
    }
}

#[inline(never)]
fn find_out<'gc>(
    heap: &Heap<'gc>,
    known: Option<&RefCell<Option<Rc<Validity>>>>,
    check: impl FnOnce(&mut Evidence<'_, 'gc>) -> bool,
) -> bool {
    let mut evidence = Evidence { heap, validities: known.map(|_| SmallVec::new()) };
    let holds = heap.fast_paths && check(&mut evidence);
    // Making a builtin's properties on the way may have outdated what was read before.
    let is_current = |all: &SmallVec<[Rc<Validity>; 4]>| all.iter().all(|it| it.is_valid());
    if let Some((known, validities)) = known.zip(evidence.validities.filter(is_current))
        && holds
    {
        let validity = Validity::new();
        validities.iter().for_each(|it| it.add_dependent(&validity));
        known.replace(Some(validity));
    }
    holds
}
