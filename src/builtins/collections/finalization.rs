//! `FinalizationRegistry`
//!
//! Each registration is the witness of a weak reference, so the heap reports it when its target dies.

use super::table::{self, collection, insert};
use super::weak::{self, weak_table};
use super::weak_ref::{self, require_weak};
use super::{MAP, SET};
use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("FinalizationRegistry", 1, construct, Some(&PROTOTYPE), &[]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("register", 2, register),
    method("unregister", 1, unregister),
    to_string_tag("FinalizationRegistry"),
]);

pub struct Registry;

impl Registry {
    const CALLBACK: usize = 0;
    /// A Map from each registration that is in force to its weak reference.
    const REGISTRATIONS: usize = 1;
    /// A WeakMap from each token to the Set of its registrations.
    const TOKENS: usize = 2;
}

impl State for Registry {
    const NAME: &'static str = "FinalizationRegistry";
}

struct Registration;

impl Registration {
    const REGISTRY: usize = 0;
    const HELD_VALUE: usize = 1;
    /// The Set of registrations with the same token, if there is a token.
    const GROUP: usize = 2;
}

impl State for Registration {
    const NAME: &'static str = "Registration";
}

/// <https://tc39.es/ecma262/#sec-finalization-registry-cleanup-callback>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let new_target = args.require_new(cx)?;
    let callback = args.callable(cx, 0)?;
    let prototype = new_target.prototype_for_instance(cx, &PROTOTYPE)?;
    let fields = [callback, table::create(cx, None, MAP), weak::create(cx, None, MAP)];
    Ok(cx.new_stateful(prototype, Registry, fields.map(Local::from)).into())
}

/// <https://tc39.es/ecma262/#sec-finalization-registry.prototype.register>
fn register(cx: &mut Context, args: Args) -> Result<Local> {
    let registry = args.this_stateful::<Registry>(cx)?;
    let target = require_weak(cx, args.get(cx, 0), "FinalizationRegistry target")?;
    let held_value = args.get(cx, 1);
    if target.same_value(cx, held_value) {
        return Err(cx.type_error(
            "FinalizationRegistry.prototype.register: target and holdings must not be same",
        ));
    }
    let token = args.get(cx, 2).defined().map(|token| require_weak(cx, token, "unregisterToken"));
    let group = token.transpose()?.map(|token| group_of(cx, registry, token));
    let fields = [registry.into(), held_value, group.into()];
    let registration = cx.new_stateful(None, Registration, fields).local();
    let reference = weak_ref::create(cx, None, target, registration);
    insert(cx, registry.object_field(cx, Registry::REGISTRATIONS), registration, reference.into())?;
    if let Some(group) = group {
        insert(cx, group, registration, Local::UNDEFINED)?;
    }
    Ok(Local::UNDEFINED)
}

fn group_of(cx: &Context, registry: Object, token: Local) -> Object {
    let tokens = weak_table(cx, registry.object_field(cx, Registry::TOKENS));
    cx.root(tokens.get(token.inside(cx))).and_then(Local::as_object).unwrap_or_else(|| {
        let group = table::create(cx, None, SET);
        tokens.insert(cx.heap(), token.inside(cx), group.local().inside(cx));
        group
    })
}

/// <https://tc39.es/ecma262/#sec-finalization-registry.prototype.unregister>
fn unregister(cx: &mut Context, args: Args) -> Result<Local> {
    let registry = args.this_stateful::<Registry>(cx)?;
    let token = require_weak(cx, args.get(cx, 0), "unregisterToken")?;
    let tokens = weak_table(cx, registry.object_field(cx, Registry::TOKENS));
    let Some(group) = cx.root(tokens.remove(token.inside(cx))).and_then(Local::as_object) else {
        return Ok(Local::FALSE);
    };
    let in_force = collection(cx, registry.object_field(cx, Registry::REGISTRATIONS));
    for (registration, _) in collection(cx, group).entries() {
        in_force.remove(cx.heap(), registration);
    }
    Ok((!collection(cx, group).is_empty()).into())
}

/// Calls back for each registered target that has died. If a callback throws, the rest wait until
/// this is called again.
pub fn run_cleanups(cx: &mut Context) -> Result<()> {
    cx.repeat(|cx| match cx.root(cx.heap().take_witness()).and_then(Local::as_object) {
        Some(registration) => clean_up(cx, registration).map(|()| None),
        None => Ok(Some(())),
    })
}

fn clean_up(cx: &mut Context, registration: Object) -> Result<()> {
    let registry = registration.object_field(cx, Registration::REGISTRY);
    let remove_from = |set| collection(cx, set).remove(cx.heap(), registration.local().inside(cx));
    // It may have been unregistered since its target died.
    if !remove_from(registry.object_field(cx, Registry::REGISTRATIONS)) {
        return Ok(());
    }
    if let Some(group) = registration.field(cx, Registration::GROUP).as_object() {
        remove_from(group);
    }
    let held_value = registration.field(cx, Registration::HELD_VALUE);
    cx.call(registry.field(cx, Registry::CALLBACK), Local::UNDEFINED, &[held_value]).map(drop)
}
