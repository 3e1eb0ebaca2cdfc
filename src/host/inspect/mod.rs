//! Showing values as Node's `util.inspect` does.
//!
//! Getters and proxy traps do not run. As in Node, a custom inspector does, and so may a getter of
//! `Symbol.toStringTag`, of a function's `name`, or of an error's `name`, `message` or `stack`.

mod contents;
mod error;
mod format;
mod layout;
mod naming;
mod options;
mod outline;
mod primitive;
mod property;
mod style;

pub use format::{format, format_with_options};
pub use options::{Compact, INSPECT, InspectOptions, custom_symbol};
pub use style::{Style, width};

use crate::heap::ProxyData;
use crate::host::process::environment;
use crate::runtime::*;
use naming::Naming;
use outline::{Contents, Outline};

/// Each level indents all of those within it, so the work grows with the cube of the depth.
const MAX_NESTING: usize = 1000;
const MAX_BYTES_AT_ONE_DEPTH: usize = 1 << 27;
/// Ample native stack for one more level, with the calls that naming its class makes.
const LEVEL_STACK: usize = 32 << 10;
/// Deep enough to show a chain of causes.
const UNCAUGHT_DEPTH: f64 = 5.0;

pub fn inspect(cx: &mut Context, value: Local, options: &InspectOptions) -> Result<String> {
    Inspector::new(*options).value(cx, value)
}

/// The same, but if the value is an error its frames are left out, since no two errors share them.
pub fn inspect_without_frames(
    cx: &mut Context,
    value: Local,
    options: &InspectOptions,
) -> Result<String> {
    Inspector { omits_frames: true, ..Inspector::new(*options) }.value(cx, value)
}

/// An exception that has ended the program. An error without frames gets no brackets.
pub fn inspect_uncaught(cx: &mut Context, exception: Local, colours: bool) -> Result<String> {
    let options = InspectOptions { colours, ..InspectOptions::to_depth(UNCAUGHT_DEPTH) };
    Inspector { is_uncaught: true, ..Inspector::new(options) }.value(cx, exception)
}

struct Inspector {
    options: InspectOptions,
    /// The objects that are being shown, outermost first.
    open: Vec<Identity>,
    /// The objects that hold themselves, in the order of their numbers.
    circular: Vec<Identity>,
    /// How many objects were open when the latest one was entered.
    latest_level: usize,
    indentation: usize,
    /// The size of the text that waits to be joined.
    held_bytes: usize,
    is_in_typed_array: bool,
    is_uncaught: bool,
    omits_frames: bool,
    /// How much text has been made, for the objects at each depth.
    bytes_by_depth: Vec<usize>,
}

/// An error, even from another realm, or an object that inherits from `Error.prototype`.
pub fn is_error(cx: &Context, object: Object) -> bool {
    let (object, prototype) = (object.inside(cx), cx.core(Core::ErrorPrototype).inside(cx));
    object.state::<ErrorData>().is_some()
        || std::iter::successors(object.prototype(), |link| link.prototype())
            .any(|link| link == prototype)
}

/// The object behind any number of proxies, and how many there are. `None` if one is revoked.
fn proxy_target(cx: &Context, object: Object) -> (Option<Object>, usize) {
    let (mut target, mut count) = (Some(environment::undisguised(object.inside(cx))), 0);
    while let Some(proxy) = target.and_then(|target| target.payload::<ProxyData<'_>>()) {
        target = proxy.parts().map(|(target, _)| environment::undisguised(target));
        count += usize::from(target.is_some());
    }
    (cx.root(target), count)
}

impl Inspector {
    fn new(options: InspectOptions) -> Self {
        Self {
            options,
            open: Vec::new(),
            circular: Vec::new(),
            latest_level: 0,
            indentation: 0,
            held_bytes: 0,
            is_in_typed_array: false,
            is_uncaught: false,
            omits_frames: false,
            bytes_by_depth: Vec::new(),
        }
    }

    fn paint(&self, style: Style, text: impl Into<String>) -> String {
        style.paint(text, self.options.colours)
    }

    fn is_too_deep(&self) -> bool {
        self.open.len() as f64 > self.options.depth
    }

    /// Text whose later lines start at the current indentation.
    fn indent(&self, text: String) -> String {
        match self.indentation {
            0 => text,
            spaces => text.replace('\n', &format!("\n{}", " ".repeat(spaces))),
        }
    }

    /// A value within an object, and so indented further.
    fn nested(&mut self, cx: &mut Context, value: Local, spaces: usize) -> Result<String> {
        self.indentation += spaces;
        let text = self.value(cx, value);
        self.indentation -= spaces;
        text
    }

    fn value(&mut self, cx: &mut Context, value: Local) -> Result<String> {
        let held_bytes = self.held_bytes;
        let text = cx.scope(|cx| match value.as_object() {
            Some(object) => self.object(cx, object),
            None => self.primitive(cx, value),
        })?;
        self.held_bytes = held_bytes + text.len() + size_of::<String>();
        cx.check_string_length(self.held_bytes)?;
        cx.reserve(self.held_bytes)?;
        cx.work(text.len() / 64)?;
        Ok(text)
    }

    fn object(&mut self, cx: &mut Context, object: Object) -> Result<String> {
        let (target, proxies) = proxy_target(cx, object);
        if self.options.show_proxy && proxies > 0 {
            return self.proxy_parts(cx, object);
        }
        let text = match target {
            Some(target) => match self.custom(cx, target, object)? {
                Some(text) => return Ok(text),
                None => self.ordinary(cx, target)?,
            },
            None => self.paint(Style::Special, "<Revoked Proxy>"),
        };
        if proxies == 0 {
            return Ok(text);
        }
        let [open, close] =
            ["Proxy(", ")"].map(|it| self.paint(Style::Special, it).repeat(proxies));
        Ok([open, text, close].concat())
    }

    fn proxy_parts(&mut self, cx: &mut Context, proxy: Object) -> Result<String> {
        if self.is_too_deep() {
            return Ok(self.paint(Style::Special, "Proxy [Array]"));
        }
        cx.check_stack()?;
        let (target, handler) = proxy.proxy_parts(cx, "inspect")?;
        self.open.push(proxy.identity(cx));
        let parts = vec![self.nested(cx, target.into(), 2)?, self.nested(cx, handler.into(), 2)?];
        let text = self.lay_out(&Outline::list("Proxy ", Contents::Nothing), parts, false);
        self.open.pop();
        Ok(text)
    }

    /// What an object's own inspector makes of it, if it has one.
    fn custom(&mut self, cx: &mut Context, object: Object, this: Object) -> Result<Option<String>> {
        if !self.options.custom_inspect {
            return Ok(None);
        }
        let method = object.get(cx, cx.root(custom_symbol(cx.heap())))?.as_callable(cx);
        let Some(method) = method.filter(|&method| !cx.is_intrinsic(method, &INSPECT)) else {
            return Ok(None);
        };
        // A class's inspector is for its instances.
        if let Some(class) = naming::own_constructor(cx, object)
            && class.get(cx, name!("prototype"))?.strict_equals(cx, object)
        {
            return Ok(None);
        }
        let depth = (self.options.depth - self.open.len() as f64).into();
        let arguments = [depth, self.options.to_object(cx).into(), cx.intrinsic(&INSPECT).into()];
        let shown = cx.call(method, this, &arguments)?;
        match shown.as_string() {
            Some(text) => Ok(Some(self.indent(text.to_utf8(cx)))),
            None if shown.strict_equals(cx, this) => Ok(None),
            None => self.value(cx, shown).map(Some),
        }
    }

    fn ordinary(&mut self, cx: &mut Context, object: Object) -> Result<String> {
        let identity = object.identity(cx);
        if self.open.contains(&identity) {
            let number = self.circular_number(identity).unwrap_or_else(|| {
                self.circular.push(identity);
                self.circular.len()
            });
            return Ok(self.paint(Style::Special, format!("[Circular *{number}]")));
        } else if self.open.len() >= MAX_NESTING
            || cx.stack_limit().sparing(LEVEL_STACK).is_reached()
        {
            return Ok(self.paint(Style::Special, "[Object: nested too deeply to show]"));
        }
        let naming = Naming::of(cx, self, object)?;
        let mut keys = self.own_keys(cx, object)?;
        let mut outline = self.outline(cx, object, &naming, &mut keys)?;
        let inherited = self.inherited_keys(cx, object)?;
        if keys.is_empty() && inherited.is_empty() && outline.contents == Contents::Nothing {
            return Ok(outline.alone(self));
        } else if self.is_too_deep() {
            return Ok(outline.abbreviated(self, &naming));
        }
        self.open.push(identity);
        self.latest_level = self.open.len();
        let mut entries = self.contents(cx, object, outline.contents)?;
        let first_property = entries.len();
        let owned = keys.into_iter().map(|key| (object, key));
        for (holder, key) in owned.chain(inherited) {
            entries.push(cx.scope(|cx| self.property(cx, holder, key, object, outline.is_list))?);
        }
        if self.options.sorted {
            entries[if outline.is_list { first_property } else { 0 }..].sort();
        }
        if let Some(number) = self.circular_number(identity) {
            outline.mark(self.paint(Style::Special, format!("<ref *{number}>")), self);
        }
        let is_numeric =
            outline.is_list && contents::starts_with_numbers(cx, object, entries.len());
        let text = self.lay_out(&outline, entries, is_numeric);
        self.open.pop();
        self.spend(text.len());
        Ok(text)
    }

    /// Objects that are reached by many paths make text without end, so at last none is opened.
    fn spend(&mut self, bytes: usize) {
        let depth = self.open.len();
        self.bytes_by_depth.resize(self.bytes_by_depth.len().max(depth + 1), 0);
        self.bytes_by_depth[depth] += bytes;
        if self.bytes_by_depth[depth] > MAX_BYTES_AT_ONE_DEPTH {
            self.options.depth = -1.0;
        }
    }

    fn circular_number(&self, identity: Identity) -> Option<usize> {
        self.circular.iter().position(|&known| known == identity).map(|index| index + 1)
    }
}
