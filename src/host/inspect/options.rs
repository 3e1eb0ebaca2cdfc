//! The inspector's options, and `util.inspect` itself.

use super::Style;
use crate::heap::{Heap, StaticName, SymbolRef};
use crate::host::embedded::lazy_export;
use crate::runtime::*;
use std::cell::Cell;

/// `util.inspect`
pub static INSPECT: Intrinsic = Intrinsic::constructor(
    "inspect",
    2,
    inspect,
    None,
    &[
        computed("custom", |heap, _| custom_symbol(heap).into()).enumerable(),
        accessor("defaultOptions", get_defaults, set_defaults),
        lazy_export!("colors", "util/styles.js").enumerable(),
        lazy_export!("styles", "util/styles.js").enumerable(),
    ],
);

/// `Symbol.for("nodejs.util.inspect.custom")`, under which an object keeps a method that shows it.
/// The method gets the depth that is left, the options and `util.inspect`. It returns a string, or
/// a value to show in the object's place.
pub fn custom_symbol<'gc>(heap: &Heap<'gc>) -> SymbolRef<'gc> {
    heap.registered_symbol(heap.static_string(name!("nodejs.util.inspect.custom")))
}

/// When an object's entries share a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Compact {
    /// Whenever they fit: `compact: true`.
    Always,
    /// When they fit, and hold fewer than this many levels of objects. Zero is `compact: false`.
    Levels(f64),
}

/// <https://nodejs.org/api/util.html#utilinspectobject-options>. No limit is infinity.
#[derive(Clone, Copy, Debug)]
pub struct InspectOptions {
    pub show_hidden: bool,
    pub depth: f64,
    pub colours: bool,
    pub custom_inspect: bool,
    pub show_proxy: bool,
    pub max_array_length: f64,
    pub max_string_length: f64,
    pub break_length: f64,
    pub compact: Compact,
    pub sorted: bool,
    pub getters: bool,
    pub numeric_separator: bool,
}

impl Default for InspectOptions {
    fn default() -> Self {
        Self {
            show_hidden: false,
            depth: 2.0,
            colours: false,
            custom_inspect: true,
            show_proxy: false,
            max_array_length: 100.0,
            max_string_length: 10_000.0,
            break_length: 80.0,
            compact: Compact::Levels(3.0),
            sorted: false,
            getters: false,
            numeric_separator: false,
        }
    }
}

enum Setting<'a> {
    Flag(&'a mut bool),
    Limit(&'a mut f64),
    Compact(&'a mut Compact),
}

/// `inspect.defaultOptions`, which is filled when a script first asks for it.
static DEFAULTS: Intrinsic = Intrinsic::object(&[]);

#[derive(Default)]
struct HasDefaults(Cell<bool>);

impl InspectOptions {
    pub fn to_depth(depth: f64) -> Self {
        Self { depth, ..Self::default() }
    }

    /// The defaults, with whatever a script has changed in `inspect.defaultOptions`.
    pub fn current(cx: &mut Context) -> Result<Self> {
        let mut options = Self::default();
        if cx.extension::<HasDefaults>().0.get() {
            options.read(cx, cx.intrinsic(&DEFAULTS))?;
        }
        Ok(options)
    }

    /// The same, and then what a script has given, if that is an object.
    pub fn given(cx: &mut Context, given: Local) -> Result<Self> {
        let mut options = Self::current(cx)?;
        given.as_object().map_or(Ok(()), |given| options.read(cx, given)).map(|()| options)
    }

    fn settings(&mut self) -> [(&'static StaticName, Setting<'_>); 12] {
        [
            (name!("showHidden"), Setting::Flag(&mut self.show_hidden)),
            (name!("depth"), Setting::Limit(&mut self.depth)),
            (name!("colors"), Setting::Flag(&mut self.colours)),
            (name!("customInspect"), Setting::Flag(&mut self.custom_inspect)),
            (name!("showProxy"), Setting::Flag(&mut self.show_proxy)),
            (name!("maxArrayLength"), Setting::Limit(&mut self.max_array_length)),
            (name!("maxStringLength"), Setting::Limit(&mut self.max_string_length)),
            (name!("breakLength"), Setting::Limit(&mut self.break_length)),
            (name!("compact"), Setting::Compact(&mut self.compact)),
            (name!("sorted"), Setting::Flag(&mut self.sorted)),
            (name!("getters"), Setting::Flag(&mut self.getters)),
            (name!("numericSeparator"), Setting::Flag(&mut self.numeric_separator)),
        ]
    }

    /// Takes the options that a script's object has.
    pub fn read(&mut self, cx: &mut Context, object: Object) -> Result<()> {
        for (key, setting) in self.settings() {
            let Some(value) = object.get(cx, key)?.defined() else { continue };
            if matches!(setting, Setting::Flag(_)) {
                refuse_finer_setting(cx, key, value)?;
            }
            match setting {
                Setting::Flag(flag) => *flag = value.to_boolean(cx),
                Setting::Limit(limit) if value.is_null() => *limit = f64::INFINITY,
                Setting::Limit(limit) => *limit = value.to_number(cx)?,
                Setting::Compact(it) if value.as_boolean() == Some(true) => *it = Compact::Always,
                Setting::Compact(it) => *it = Compact::Levels(value.to_number(cx)?),
            }
        }
        Ok(())
    }

    fn write(mut self, cx: &Context, object: Object) {
        for (key, setting) in self.settings() {
            let value = match setting {
                Setting::Flag(flag) => Local::from(*flag),
                Setting::Compact(Compact::Always) => Local::TRUE,
                Setting::Compact(Compact::Levels(0.0)) => Local::FALSE,
                Setting::Limit(number) | Setting::Compact(Compact::Levels(number)) => {
                    (*number).into()
                }
            };
            object.put(cx, key, value, Attributes::PLAIN);
        }
    }

    /// The object that a custom inspector gets.
    pub(super) fn to_object(self, cx: &Context) -> Object {
        let object = cx.new_object();
        let stylize = cx.new_function(name!("stylize"), 2, stylize, &[self.colours.into()]);
        object.put(cx, name!("stylize"), stylize, Attributes::PLAIN);
        self.write(cx, object);
        object
    }
}

/// Node takes a comparator for `sorted`, and "get" or "set" for `getters`.
fn refuse_finer_setting(cx: &Context, key: &'static StaticName, value: Local) -> Result<()> {
    let key = key.to_key(cx);
    let is_finer = (key.is(cx, name!("sorted")) && value.as_callable(cx).is_some())
        || (key.is(cx, name!("getters")) && value.as_string().is_some());
    match is_finer {
        true => {
            let feature = format!("Anything but true or false for the option {}", key.describe(cx));
            Err(crate::host::node::absent::not_supported(cx, &feature))
        }
        false => Ok(()),
    }
}

fn stylize(cx: &mut Context, args: Args) -> Result<Local> {
    let text = args.get(cx, 0).to_string(cx)?.to_utf8(cx);
    let style = Style::named(&args.get(cx, 1).to_string(cx)?.to_utf8(cx));
    Ok(cx.new_string(style.paint(text, args.captured(cx, 0).to_boolean(cx)))?.into())
}

fn inspect(cx: &mut Context, args: Args) -> Result<Local> {
    let mut options = InspectOptions::current(cx)?;
    // The older form is `inspect(value, showHidden, depth, colors)`.
    let given = cx.new_object();
    for (index, key) in [(2, name!("depth")), (3, name!("colors"))] {
        given.put(cx, key, args.get(cx, index), Attributes::PLAIN);
    }
    options.read(cx, given)?;
    match args.get(cx, 1).as_object() {
        Some(given) => options.read(cx, given)?,
        None => options.show_hidden = args.get(cx, 1).as_boolean().unwrap_or(options.show_hidden),
    }
    let text = super::inspect(cx, args.get(cx, 0), &options)?;
    Ok(cx.new_string(text)?.into())
}

fn get_defaults(cx: &mut Context, _: Args) -> Result<Local> {
    let defaults = cx.intrinsic(&DEFAULTS);
    if !cx.extension::<HasDefaults>().0.replace(true) {
        InspectOptions::default().write(cx, defaults);
        defaults.try_set_integrity(cx, Integrity::Sealed)?;
    }
    Ok(defaults.into())
}

fn set_defaults(cx: &mut Context, args: Args) -> Result<Local> {
    let defaults = get_defaults(cx, args)?.to_object(cx)?;
    let changes = args.get(cx, 0).require_object(cx, "The options")?;
    for key in changes.own_keys(cx)? {
        let value = changes.get(cx, key)?;
        defaults.set(cx, key, value)?;
    }
    Ok(Local::UNDEFINED)
}
