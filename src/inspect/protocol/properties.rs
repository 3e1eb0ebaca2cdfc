//! Opening a remote object: its properties, its private fields and its internal slots.

use super::objects::Shown;
use super::{Answer, Json, Request, json};
use crate::heap::{BoundData, Collection, ProxyData, WrapperData};
use crate::inspect::preview::{key_name, prototypes};
use crate::name;
use crate::runtime::{Attributes, Context, Descriptor, Key, Local, Object};
use foldhash::HashSet;

impl Request<'_> {
    /// No getter and no trap runs.
    pub(super) fn properties(&self, cx: &mut Context) -> Answer {
        let id = self.text("objectId")?;
        let Some(object) = self.session.local(cx, id)?.as_object() else {
            return Ok(json!({ "result": [] }));
        };
        let group = self.session.objects.borrow().group_of(id)?;
        let shown = if self.flag("generatePreview") { Shown::WithPreview } else { Shown::Briefly };
        let remote = |cx: &Context, value| self.session.remote(cx, value, &group, shown);

        let mut holders = vec![object];
        if !self.flag("ownProperties") {
            holders.extend(prototypes(object.inside(cx)).map(|it| cx.root(it)));
        }
        holders.retain(|holder| !holder.inside(cx).is_proxy());
        let (mut properties, mut seen) = (Vec::new(), HashSet::default());
        for holder in holders {
            for key in holder.own_keys(cx)? {
                let is_left_out = key.as_index().is_some() && self.flag("nonIndexedPropertiesOnly");
                if is_left_out || (key.as_symbol().is_none() && !seen.insert(key.describe(cx))) {
                    continue;
                }
                // A module's export may not be initialised yet.
                let descriptor =
                    holder.get_own_property(cx, key).or_else(|it| cx.catch(it).map(|_| None))?;
                if let Some(found) =
                    descriptor.filter(|it| it.is_accessor() || !self.flag("accessorPropertiesOnly"))
                {
                    properties.push(property(cx, key, found, holder.is(cx, object), remote));
                }
            }
        }
        if self.flag("accessorPropertiesOnly") {
            return Ok(json!({ "result": properties }));
        }
        let listed = |pairs: Vec<(String, Local)>| -> Vec<Json> {
            pairs
                .into_iter()
                .map(|(name, it)| json!({ "name": name, "value": remote(cx, it) }))
                .collect()
        };
        let (internal, private) =
            (listed(internal_slots(cx, object)), listed(private_fields(cx, object)));
        Ok(
            json!({ "result": properties, "internalProperties": internal, "privateProperties": private }),
        )
    }
}

fn property(
    cx: &Context,
    key: Key,
    descriptor: Descriptor,
    is_own: bool,
    remote: impl Fn(&Context, Local) -> Json,
) -> Json {
    let mut property = json!({
        "name": key.describe(cx),
        "configurable": descriptor.is_configurable(),
        "enumerable": descriptor.is_enumerable(),
        "isOwn": is_own,
    });
    if let Some(is_writable) = descriptor.writable {
        property["writable"] = is_writable.into();
    }
    let Descriptor { value, get, set, .. } = descriptor;
    for (name, value) in
        [("value", value), ("get", get), ("set", set), ("symbol", key.as_symbol().map(Local::from))]
    {
        if let Some(value) = value {
            property[name] = remote(cx, value);
        }
    }
    property
}

fn private_fields(cx: &Context, object: Object) -> Vec<(String, Local)> {
    let object = object.inside(cx);
    let fields = object.shape().properties().filter(|(_, key, _)| key.is_private());
    let fields =
        fields.map(|(slot, key, _)| (key_name(cx.heap(), key), cx.root(object.slot_value(slot))));
    // The engine's own private names are not spelt as a script's are.
    fields.filter(|(name, _)| name.starts_with('#')).collect()
}

fn internal_slots(cx: &Context, object: Object) -> Vec<(String, Local)> {
    let (inside, mut slots) = (object.inside(cx), Vec::new());
    let text = |text| cx.root(cx.heap().new_str(text)).local();
    if let Some((target, handler)) = inside.payload::<ProxyData<'_>>().and_then(|it| it.parts()) {
        slots.extend([("Handler", cx.root(handler).local()), ("Target", cx.root(target).local())]);
    } else if let Some(bound) = inside.payload::<BoundData<'_>>() {
        slots.push(("TargetFunction", cx.root(bound.target).local()));
    } else if let Some(WrapperData(primitive)) = inside.payload() {
        slots.push(("PrimitiveValue", cx.root(*primitive)));
    } else if let Some(table) = inside.payload::<Collection<'_>>() {
        let entries = table.entries().map(|(key, value)| {
            let entry = cx.new_object_inheriting(None);
            if !table.is_set {
                entry.put(cx, name!("key"), cx.root(key), Attributes::PLAIN);
            }
            entry.put(cx, name!("value"), cx.root(value), Attributes::PLAIN);
            entry.local()
        });
        slots.push(("Entries", cx.new_array(&entries.collect::<Vec<_>>()).local()));
    } else if let Some(promise) = object.local().as_promise(cx) {
        let (state, result) = match promise.outcome(cx) {
            Some(Ok(value)) => ("fulfilled", value),
            Some(Err(reason)) => ("rejected", reason),
            None => ("pending", Local::UNDEFINED),
        };
        slots.extend([("PromiseState", text(state)), ("PromiseResult", result)]);
    }
    slots.extend(
        prototypes(inside).next().map(|prototype| ("Prototype", cx.root(prototype).local())),
    );
    slots.into_iter().map(|(name, value)| (format!("[[{name}]]"), value)).collect()
}
