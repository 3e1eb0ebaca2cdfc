//! `URL`: <https://url.spec.whatwg.org/#url-class>

use super::interface::*;
use super::search_params;
use crate::host::{embedded, errors};
use crate::runtime::*;
use std::cell::{Cell, RefCell};
use url::{Url, quirks};

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "URL",
    1,
    construct,
    Some(&PROTOTYPE),
    &enumerable([
        method("parse", 1, |cx, args| {
            Ok(parse_arguments(cx, args)?.ok().map(|url| create(cx, url)).into())
        }),
        method("canParse", 1, |cx, args| Ok(parse_arguments(cx, args)?.is_ok().into())),
        method("createObjectURL", 1, |cx, args| {
            embedded::call(cx, "web/blob.js", "createObjectURL", &args.rest(cx, 0))
        }),
        method("revokeObjectURL", 1, |cx, args| {
            embedded::call(cx, "web/blob.js", "revokeObjectURL", &args.rest(cx, 0))
        }),
    ]),
);

/// An accessor for one part. A value that does not suit the part is ignored.
macro_rules! part {
    ($name:literal, $get:path, $set:path) => {
        accessor(
            $name,
            |cx, args| read(cx, args, $get),
            |cx, args| change(cx, args, |url, text| _ = $set(url, text)),
        )
    };
}

static PROTOTYPE: Intrinsic =
    Intrinsic::object(&[intrinsic("constructor", &CONSTRUCTOR), to_string_tag("URL")])
        .with(&[&enumerable([
            method("toString", 0, href),
            accessor("href", href, set_href),
            getter("origin", |cx, args| {
                new_text(cx, quirks::origin(&this_url(cx, args)?.borrow()))
            }),
            part!("protocol", quirks::protocol, quirks::set_protocol),
            part!("username", quirks::username, quirks::set_username),
            part!("password", quirks::password, quirks::set_password),
            part!("host", quirks::host, quirks::set_host),
            part!("hostname", quirks::hostname, quirks::set_hostname),
            part!("port", quirks::port, quirks::set_port),
            part!("pathname", quirks::pathname, quirks::set_pathname),
            part!("search", quirks::search, quirks::set_search),
            getter("searchParams", get_search_params),
            part!("hash", quirks::hash, quirks::set_hash),
            method("toJSON", 0, href),
        ])])
        .once_filled(|heap, realm, object| add_inspector(heap, realm, object, &INSPECTOR));

static INSPECTOR: Intrinsic = Intrinsic::function(INSPECTOR_NAME, 2, |cx, args| {
    let keys = "href origin protocol username password host hostname port pathname search \
        searchParams hash";
    show_properties(cx, args, &keys.split(' ').collect::<Vec<_>>())
});

/// The url crate keeps 32-bit offsets, and escaping can triple each part.
const MAX_PART_LENGTH: usize = 1 << 27;

pub struct UrlData {
    url: RefCell<Url>,
    /// The query is rewritten when it is next read, so that a run of `append`s is linear.
    params_have_changed: Cell<bool>,
}

impl State for UrlData {
    const NAME: &'static str = "URL";

    fn owned_bytes(&self) -> usize {
        self.url.try_borrow().map_or(0, |url| url.as_str().len())
    }
}

/// Its `searchParams`, once a script has asked for them.
const PARAMS: usize = 0;

fn create_inheriting(cx: &Context, prototype: Object, url: Url) -> Object {
    let data = UrlData { url: url.into(), params_have_changed: false.into() };
    cx.new_stateful(prototype, data, [Local::UNDEFINED])
}

pub fn create(cx: &Context, url: Url) -> Object {
    create_inheriting(cx, cx.intrinsic(&PROTOTYPE), url)
}

pub(super) fn note_changed_params(cx: &Context, object: Object) {
    object.state::<UrlData>(cx).params_have_changed.set(true);
}

/// The URL that an instance now stands for.
pub fn current(cx: &Context, object: Object) -> Result<&RefCell<Url>> {
    let data = object.state::<UrlData>(cx);
    if data.params_have_changed.get() {
        let query = search_params::serialize(cx, object.object_field(cx, PARAMS))?;
        check_length(cx, &query)?;
        data.url.borrow_mut().set_query((!query.is_empty()).then_some(&query));
        data.params_have_changed.set(false);
    }
    Ok(&data.url)
}

fn check_length(cx: &Context, text: &str) -> Result<()> {
    if text.len() > MAX_PART_LENGTH { Err(cx.string_too_long()) } else { Ok(()) }
}

pub fn to_part(cx: &mut Context, value: Local) -> Result<String> {
    let text = to_text(cx, value)?;
    check_length(cx, &text).map(|()| text)
}

/// What could not be parsed.
pub struct Invalid {
    input: String,
    base: Option<String>,
}

impl Invalid {
    #[cold]
    pub fn throw(self, cx: &Context) -> Throw {
        let error = cx.new_error(ErrorKind::TypeError, "Invalid URL");
        let details = [("code", "ERR_INVALID_URL"), ("input", &self.input)];
        let mut details = details.into_iter().chain(self.base.as_deref().map(|it| ("base", it)));
        match details.try_for_each(|(key, text)| errors::put_text(cx, error, key, text)) {
            Ok(()) => cx.throw(error),
            Err(thrown) => thrown,
        }
    }
}

type Parsed = std::result::Result<Url, Invalid>;

pub fn parse(input: String, base: Option<String>) -> Parsed {
    let parsed = match &base {
        Some(base) => Url::parse(base).and_then(|base| base.join(&input)),
        None => Url::parse(&input),
    };
    parsed.map_err(|_| Invalid { input, base })
}

fn parse_arguments(cx: &mut Context, args: Args) -> Result<Parsed> {
    require_arguments(cx, args, &["url"])?;
    let input = to_part(cx, args.get(cx, 0))?;
    let base = args.get(cx, 1).defined().map(|base| to_part(cx, base)).transpose()?;
    Ok(parse(input, base))
}

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let prototype = instance_prototype(cx, args, &PROTOTYPE)?;
    let url = parse_arguments(cx, args)?.map_err(|invalid| invalid.throw(cx))?;
    Ok(create_inheriting(cx, prototype, url).into())
}

fn this_url(cx: &Context, args: Args) -> Result<&RefCell<Url>> {
    current(cx, this_instance::<UrlData>(cx, args)?)
}

fn read(cx: &Context, args: Args, part: fn(&Url) -> &str) -> Result<Local> {
    new_text(cx, part(&this_url(cx, args)?.borrow()))
}

fn href(cx: &mut Context, args: Args) -> Result<Local> {
    read(cx, args, Url::as_str)
}

fn change(cx: &mut Context, args: Args, set: fn(&mut Url, &str)) -> Result<Local> {
    let text = to_part(cx, args.get(cx, 0))?;
    let mut url = this_url(cx, args)?.borrow().clone();
    set(&mut url, &text);
    replace(cx, args, url)
}

fn set_href(cx: &mut Context, args: Args) -> Result<Local> {
    let url = parse(to_part(cx, args.get(cx, 0))?, None).map_err(|invalid| invalid.throw(cx))?;
    replace(cx, args, url)
}

fn replace(cx: &Context, args: Args, url: Url) -> Result<Local> {
    let object = this_instance::<UrlData>(cx, args)?;
    let stored = current(cx, object)?;
    if let Some(params) = object.field(cx, PARAMS).as_object()
        && stored.borrow().query() != url.query()
    {
        search_params::reset(cx, params, url.query().unwrap_or_default());
    }
    cx.heap().memory.charge(url.as_str().len());
    stored.replace(url);
    Ok(Local::UNDEFINED)
}

fn get_search_params(cx: &mut Context, args: Args) -> Result<Local> {
    let object = this_instance::<UrlData>(cx, args)?;
    if object.field(cx, PARAMS).is_undefined() {
        let url = current(cx, object)?.borrow();
        let params = search_params::belonging_to(cx, object, url.query().unwrap_or_default());
        object.set_field(cx, PARAMS, params);
    }
    Ok(object.field(cx, PARAMS))
}
