//! Property descriptors: <https://tc39.es/ecma262/#sec-property-descriptor-specification-type>

use super::{Attributes, Context, Local, Object, Result, name};
use crate::heap::{Property, StaticName};

/// An absent field is `None`. Those that objects report have all the fields of their kind.
#[derive(Clone, Copy, Debug, Default)]
pub struct Descriptor {
    pub value: Option<Local>,
    pub writable: Option<bool>,
    pub get: Option<Local>,
    pub set: Option<Local>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl Descriptor {
    pub fn data(value: impl Into<Local>, attributes: Attributes) -> Self {
        let writable = Some(attributes.contains(Attributes::WRITABLE));
        Self { value: Some(value.into()), writable, ..Self::generic(attributes) }
    }

    /// Only `enumerable` and `configurable`.
    pub fn generic(attributes: Attributes) -> Self {
        Self {
            enumerable: Some(attributes.contains(Attributes::ENUMERABLE)),
            configurable: Some(attributes.contains(Attributes::CONFIGURABLE)),
            ..Self::default()
        }
    }

    pub(super) fn of<'a>(cx: &'a Context, property: Property<'a>) -> Self {
        match property.value.as_accessor() {
            Some(pair) => Self {
                get: Some(cx.root(pair.getter)),
                set: Some(cx.root(pair.setter)),
                ..Self::generic(property.attributes)
            },
            None => Self::data(cx.root(property.value), property.attributes),
        }
    }

    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// Whether this would change only the value of a writable, enumerable, configurable property.
    pub fn fits_plain_data(&self) -> bool {
        !self.is_accessor()
            && ![self.writable, self.enumerable, self.configurable].contains(&Some(false))
    }

    pub fn is_writable(&self) -> bool {
        self.writable == Some(true)
    }

    pub fn is_enumerable(&self) -> bool {
        self.enumerable == Some(true)
    }

    pub fn is_configurable(&self) -> bool {
        self.configurable == Some(true)
    }

    /// Fills the absent fields from `current` where they suit this kind, and else with defaults.
    pub fn completed(self, current: Self) -> Self {
        let value = |own: Option<Local>, old| own.or(old).or(Some(Local::UNDEFINED));
        let flag = |own: Option<bool>, old| own.or(old).or(Some(false));
        let common = Self {
            enumerable: flag(self.enumerable, current.enumerable),
            configurable: flag(self.configurable, current.configurable),
            ..Self::default()
        };
        if self.is_accessor() || (current.is_accessor() && !self.is_data()) {
            Self { get: value(self.get, current.get), set: value(self.set, current.set), ..common }
        } else {
            Self {
                value: value(self.value, current.value),
                writable: flag(self.writable, current.writable),
                ..common
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-iscompatiblepropertydescriptor>
    pub fn is_compatible(&self, cx: &Context, is_extensible: bool, current: Option<Self>) -> bool {
        let Some(current) = current else { return is_extensible };
        let keeps = |new: Option<Local>, old: Option<Local>| {
            new.is_none_or(|new| old.is_some_and(|old| new.same_value(cx, old)))
        };
        current.is_configurable()
            || (!self.is_configurable()
                && self.enumerable.is_none_or(|enumerable| enumerable == current.is_enumerable())
                && keeps(self.get, current.get)
                && keeps(self.set, current.set)
                && !(self.is_data() && current.is_accessor())
                && (current.is_writable()
                    || (!self.is_writable() && keeps(self.value, current.value))))
    }

    /// How a complete descriptor is stored.
    pub(super) fn to_property(self, cx: &Context) -> Property<'_> {
        let inside = |field: Option<Local>| field.unwrap_or(Local::UNDEFINED).inside(cx);
        let mut attributes = Attributes::empty();
        attributes.set(Attributes::WRITABLE, self.is_writable());
        attributes.set(Attributes::ENUMERABLE, self.is_enumerable());
        attributes.set(Attributes::CONFIGURABLE, self.is_configurable());
        attributes.set(Attributes::ACCESSOR, self.is_accessor());
        let value = match self.is_accessor() {
            true => cx.heap().new_accessor(inside(self.get), inside(self.set)).into(),
            false => inside(self.value),
        };
        Property { value, attributes }
    }

    /// <https://tc39.es/ecma262/#sec-topropertydescriptor>
    pub fn from_value(cx: &mut Context, value: Local) -> Result<Self> {
        let Some(object) = value.as_object() else {
            return Err(cx.type_error(format!(
                "Property description must be an object: {}",
                cx.describe(value)
            )));
        };
        let field = |cx: &mut Context, name: &'static StaticName| {
            object.has_property(cx, name)?.then(|| object.get(cx, name)).transpose()
        };
        let flag = |cx: &mut Context, name| Ok(field(cx, name)?.map(|flag| flag.to_boolean(cx)));
        let function = |cx: &mut Context, name, role: &str| match field(cx, name)? {
            Some(value) if !value.is_undefined() && value.as_callable(cx).is_none() => {
                Err(cx.type_error(format!("{role} must be a function: {}", cx.describe(value))))
            }
            function => Ok(function),
        };
        let descriptor = Self {
            enumerable: flag(cx, name!("enumerable"))?,
            configurable: flag(cx, name!("configurable"))?,
            value: field(cx, name!("value"))?,
            writable: flag(cx, name!("writable"))?,
            get: function(cx, name!("get"), "Getter")?,
            set: function(cx, name!("set"), "Setter")?,
        };
        if descriptor.is_accessor() && descriptor.is_data() {
            return Err(cx.type_error(
                "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
            ));
        }
        Ok(descriptor)
    }

    /// <https://tc39.es/ecma262/#sec-frompropertydescriptor>
    pub fn to_object(self, cx: &Context) -> Object {
        let object = cx.new_object();
        let fields = [
            (name!("value"), self.value),
            (name!("writable"), self.writable.map(Local::from)),
            (name!("get"), self.get),
            (name!("set"), self.set),
            (name!("enumerable"), self.enumerable.map(Local::from)),
            (name!("configurable"), self.configurable.map(Local::from)),
        ];
        for (name, value) in fields {
            if let Some(value) = value {
                object.put(cx, name, value, Attributes::PLAIN);
            }
        }
        object
    }
}
