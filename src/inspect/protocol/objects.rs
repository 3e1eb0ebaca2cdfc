//! Values as the protocol's remote objects, and the table that keeps those alive.

use super::debugging::PAUSE_GROUP;
use super::{Answer, Json, Session, json};
use crate::builtins::json::JSON;
use crate::heap::{Class, Collection, ObjectRef, Persistent, Unpacked, Value};
use crate::inspect::debugger::Frame;
use crate::inspect::preview::{class_name, key_name, label};
use crate::name;
use crate::runtime::{Attributes, Context, ErrorData, Local, RegExp};
use foldhash::HashMap;
use std::rc::Rc;

/// The most properties that a preview has.
const MOST_PREVIEWED: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shown {
    Briefly,
    WithPreview,
}

enum Held {
    Value(Persistent),
    /// A scope is read afresh each time, since the client may have assigned its variables.
    Scope {
        frames: Rc<[Frame]>,
        frame: usize,
        depth: usize,
    },
    /// The top-level `let`, `const` and `class` variables of scripts.
    Lexicals,
}

#[derive(Default)]
pub struct Objects {
    /// Each with its group.
    held: HashMap<u64, (Held, String)>,
    latest: u64,
}

impl Objects {
    fn hold(&mut self, held: Held, group: &str) -> String {
        self.latest += 1;
        self.held.insert(self.latest, (held, group.into()));
        self.latest.to_string()
    }

    fn get(&self, id: &str) -> Answer<&(Held, String)> {
        Ok(id.parse().ok().and_then(|id| self.held.get(&id)).ok_or("There is no such object")?)
    }

    pub fn group_of(&self, id: &str) -> Answer<String> {
        Ok(self.get(id)?.1.clone())
    }

    pub fn release(&mut self, id: &str) {
        id.parse().ok().and_then(|id| self.held.remove(&id));
    }

    pub fn release_group(&mut self, group: &str) {
        self.held.retain(|_, (_, own)| own != group);
    }
}

impl Session {
    /// Describes a value without running a script.
    pub(super) fn remote(&self, cx: &Context, value: Local, group: &str, shown: Shown) -> Json {
        let mut remote = describe(cx, value.inside(cx));
        if value.is_object() || value.as_symbol().is_some() {
            remote["objectId"] =
                self.objects.borrow_mut().hold(Held::Value(cx.persist(value)), group).into();
        }
        let object = value.inside(cx).as_object().filter(|it| !it.is_callable() && !it.is_proxy());
        if let Some(object) = object.filter(|_| shown == Shown::WithPreview) {
            remote["preview"] = preview(cx, object);
        }
        remote
    }

    pub(super) fn remote_scope(&self, frames: &Rc<[Frame]>, frame: usize, depth: usize) -> Json {
        self.remote_variables(Held::Scope { frames: frames.clone(), frame, depth })
    }

    pub(super) fn remote_lexicals(&self) -> Json {
        self.remote_variables(Held::Lexicals)
    }

    fn remote_variables(&self, held: Held) -> Json {
        let id = self.objects.borrow_mut().hold(held, PAUSE_GROUP);
        json!({ "type": "object", "className": "Object", "description": "Object", "objectId": id })
    }

    /// The value that an id stands for. A scope is an object with its initialised variables.
    pub(super) fn local(&self, cx: &Context, id: &str) -> Answer<Local> {
        let (heap, scope) = (cx.heap(), cx.new_object_inheriting(None));
        match &self.objects.borrow().get(id)?.0 {
            Held::Value(value) => return Ok(cx.persisted(value)),
            Held::Scope { frames, frame, depth } => {
                for (name, source) in frames[*frame].scopes().swap_remove(*depth).variables {
                    if let Some(value) = frames[*frame].read(cx, source) {
                        scope.put(cx, name.as_str(), value, Attributes::PLAIN);
                    }
                }
            }
            Held::Lexicals => {
                for name in heap.realm().lexical_names(cx.heap()) {
                    if let Some(value) =
                        heap.realm().lexical(name).and_then(|it| it.cell.get().present())
                    {
                        scope.put(cx, cx.root(name), cx.root(value), Attributes::PLAIN);
                    }
                }
            }
        }
        Ok(scope.into())
    }
}

pub fn to_json(cx: &mut Context, value: Local) -> Answer {
    let text = cx.intrinsic(&JSON).local().invoke(cx, name!("stringify"), &[value])?;
    let text = text.as_string().map(|text| text.to_utf8(cx));
    Ok(text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
}

fn describe<'a>(cx: &'a Context, value: Value<'a>) -> Json {
    let text = || description(cx, cx.root(value));
    match value.unpack() {
        Unpacked::Undefined => json!({ "type": "undefined" }),
        Unpacked::Null => json!({ "type": "object", "subtype": "null", "value": null }),
        Unpacked::Boolean(truth) => json!({ "type": "boolean", "value": truth }),
        Unpacked::Number(number) => {
            let text = text();
            match serde_json::from_str::<Json>(&text)
                .ok()
                .filter(|_| number.to_bits() != (-0f64).to_bits())
            {
                Some(value) => json!({ "type": "number", "value": value, "description": text }),
                None => {
                    json!({ "type": "number", "unserializableValue": text, "description": text })
                }
            }
        }
        Unpacked::BigInt(_) => {
            json!({ "type": "bigint", "unserializableValue": text(), "description": text() })
        }
        Unpacked::String(_) => json!({ "type": "string", "value": text() }),
        Unpacked::Symbol(_) => json!({ "type": "symbol", "description": text() }),
        Unpacked::Object(object) => {
            let kind = if object.is_callable() { "function" } else { "object" };
            let mut remote = json!({ "type": kind, "className": class_name(cx.heap(), object), "description": text() });
            if let Some(subtype) = subtype(object) {
                remote["subtype"] = subtype.into();
            }
            remote
        }
    }
}

fn subtype(object: ObjectRef<'_>) -> Option<&'static str> {
    Some(match (object.class(), object.state_name()) {
        (Class::Array | Class::Arguments, _) => "array",
        (Class::TypedArray, _) => "typedarray",
        (Class::Buffer, _) => "arraybuffer",
        (Class::Proxy, _) => "proxy",
        (Class::Coroutine, _) => "generator",
        (Class::Collection, _) if object.payload::<Collection<'_>>()?.is_set => "set",
        (Class::Collection, _) => "map",
        (_, Some("Date")) => "date",
        (_, Some("Error")) => "error",
        (_, Some("Promise")) => "promise",
        (_, Some("RegExp")) => "regexp",
        _ => return None,
    })
}

/// A primitive in full, a function's source, an error's stack, or what sort of object it is.
pub fn description(cx: &Context, value: Local) -> String {
    let heap = cx.heap();
    if let Some(string) = value.as_string() {
        return string.to_utf8(cx);
    } else if let Some(big) = value.as_bigint() {
        return format!("{}n", big.number(cx));
    }
    let Some(object) = value.inside(cx).as_object() else { return label(heap, value.inside(cx)) };
    let text = |key| {
        Some(object.read_data(heap, heap.static_key(key))?.as_string()?.text(heap).to_string())
    };
    if let Some(closure) = object.closure() {
        closure.code.function.source.excerpt(closure.code.function.location).into()
    } else if object.is_callable() {
        format!("function {}() {{ [native code] }}", text(name!("name")).unwrap_or_default())
    } else if object.state::<ErrorData>().is_some() {
        let parts = [text(name!("name")), text(name!("message"))].into_iter().flatten();
        let summary = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ");
        cx.root(object)
            .call_sites(cx)
            .iter()
            .fold(summary, |text, frame| format!("{text}\n    at {frame}"))
    } else if object.state::<RegExp>().is_some() {
        RegExp::pattern(cx, cx.root(object)).to_string()
    } else if let Some(date) = object.state() {
        crate::inspect::preview::date_text(date)
    } else if object.class() == Class::Ordinary {
        class_name(heap, object)
    } else {
        label(heap, object.into())
    }
}

fn preview<'a>(cx: &'a Context, object: ObjectRef<'a>) -> Json {
    let elements = object.dense_values().take(MOST_PREVIEWED + 1).enumerate();
    let elements = elements.filter_map(|(index, it)| Some((index.to_string(), it.present()?)));
    let named = object.shape().properties().filter(|(.., it)| it.contains(Attributes::ENUMERABLE));
    let named = named.map(|(slot, key, _)| (key_name(cx.heap(), key), object.slot_value(slot)));
    let mut all = elements.chain(named).map(|(name, value)| {
        let value = crate::inspect::preview::through_cell(value);
        if value.as_accessor().is_some() || value.is_marker() || value.is_hole() {
            return json!({ "name": name, "type": "accessor" });
        }
        let mut property = describe(cx, value);
        property["value"] = match property["type"].as_str() {
            Some("function") => "".into(),
            _ => description(cx, cx.root(value)).chars().take(100).collect::<String>().into(),
        };
        property["name"] = name.into();
        property
    });
    let mut preview = describe(cx, object.into());
    preview["properties"] = all.by_ref().take(MOST_PREVIEWED).collect();
    preview["overflow"] = all.next().is_some().into();
    preview
}
