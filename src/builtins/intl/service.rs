//! What the constructors other than `Locale` have in common.

use super::negotiate;
use super::options::Record;
use crate::runtime::*;
use std::cell::RefCell;
use std::rc::Rc;

/// The field that keeps `format` or `compare` once its getter has made it.
const BOUND_FUNCTION: usize = 0;
const CACHE_LENGTH: usize = 8;

pub trait Service: Sized + 'static {
    const NAME: &'static str;
    /// The three oldest constructors also work without `new`.
    const IS_CALLABLE: bool = false;
    /// About how much memory one keeps beyond its own size.
    const OWNED_BYTES: usize = 0;

    fn new(cx: &mut Context, locales: Local, options: Local) -> Result<Self>;
    fn prototype() -> &'static Intrinsic;
    fn resolved_options(&self, record: &Record<'_>) -> Result<()>;
}

/// Shared, so that a method can keep it while scripts run.
pub struct Shared<S>(Rc<S>);

impl<S: Service> State for Shared<S> {
    const NAME: &'static str = S::NAME;

    fn owned_bytes(&self) -> usize {
        size_of::<S>() + S::OWNED_BYTES
    }
}

pub const STATICS: &[Member] = &[method("supportedLocalesOf", 1, negotiate::supported_locales_of)];

pub fn construct<S: Service>(cx: &mut Context, args: Args) -> Result<Local> {
    let new_target = match S::IS_CALLABLE {
        true => args.new_target().unwrap_or_else(|| args.callee(cx)),
        false => args.require_new(cx)?,
    };
    let prototype = new_target.prototype_for_instance(cx, S::prototype())?;
    let service = S::new(cx, args.get(cx, 0), args.get(cx, 1))?;
    Ok(cx.new_stateful(prototype, Shared(Rc::new(service)), [Local::UNDEFINED]).into())
}

pub fn of<S: Service>(cx: &Context, object: Object) -> Rc<S> {
    object.state::<Shared<S>>(cx).0.clone()
}

pub fn this<S: Service>(cx: &Context, args: Args) -> Result<Rc<S>> {
    Ok(of(cx, args.this_stateful::<Shared<S>>(cx)?))
}

pub fn resolved_options<S: Service>(cx: &mut Context, args: Args) -> Result<Local> {
    let record = Record::new(cx);
    this::<S>(cx, args)?.resolved_options(&record)?;
    Ok(record.finish())
}

/// The getter of a function that needs no receiver, since it finds it with [`bound_to`].
pub fn bind<S: Service>(cx: &Context, args: Args, length: u32, body: NativeFn) -> Result<Local> {
    let object = args.this_stateful::<Shared<S>>(cx)?;
    if object.field(cx, BOUND_FUNCTION).is_undefined() {
        let function = cx.new_function(name!(""), length, body, &[object.into()]);
        object.set_field(cx, BOUND_FUNCTION, function);
    }
    Ok(object.field(cx, BOUND_FUNCTION))
}

pub fn bound_to<S: Service>(cx: &Context, args: Args) -> Rc<S> {
    of(cx, args.captured(cx, 0).as_object().expect("`bind` captures an object"))
}

struct Entry<S> {
    purpose: u8,
    locale: Option<String>,
    service: Rc<S>,
}

struct Cache<S>(RefCell<Vec<Entry<S>>>);

impl<S> Default for Cache<S> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

pub fn forget_cached<S: Service>(cx: &Context) {
    cx.extension::<Cache<S>>().0.take();
}

/// The service for a `toLocale…` method. One is reused when making it could not be observed:
/// with no options, and at most one locale. `purpose` tells the methods that share a type apart.
pub fn cached<S: Service>(
    cx: &mut Context,
    purpose: u8,
    locales: Local,
    options: Local,
    make: impl FnOnce(&mut Context, Local, Local) -> Result<S>,
) -> Result<Rc<S>> {
    let tag = locales.as_string();
    if !options.is_undefined() || (tag.is_none() && !locales.is_undefined()) {
        return make(cx, locales, options).map(Rc::new);
    }
    let cache = cx.extension::<Cache<S>>();
    let is_wanted = |entry: &&Entry<S>| match (tag, &entry.locale) {
        _ if entry.purpose != purpose => false,
        (Some(tag), Some(locale)) => tag.text(cx) == locale.as_str(),
        (tag, locale) => tag.is_none() && locale.is_none(),
    };
    if let Some(entry) = cache.0.borrow().iter().find(is_wanted) {
        return Ok(entry.service.clone());
    }
    let service = Rc::new(make(cx, locales, options)?);
    let locale = tag.map(|tag| tag.to_utf8(cx));
    let mut entries = cache.0.borrow_mut();
    entries.truncate(CACHE_LENGTH - 1);
    entries.insert(0, Entry { purpose, locale, service: service.clone() });
    Ok(service)
}
