//! `URLSearchParams`: <https://url.spec.whatwg.org/#interface-urlsearchparams>

use super::interface::*;
use crate::builtins::iterator;
use crate::host::{errors, inspect};
use crate::runtime::*;
use std::cell::{Cell, Ref, RefCell};
use url::form_urlencoded;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("URLSearchParams", 0, construct, Some(&PROTOTYPE), &[]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&enumerable([
    getter("size", |cx, args| Ok(pairs(cx, this(cx, args)?).len().into())),
    method("append", 2, append),
    method("delete", 1, delete),
    method("get", 1, get),
    method("getAll", 1, get_all),
    method("has", 1, has),
    method("set", 2, set),
    method("sort", 0, sort),
    method("entries", 0, |cx, args| iterate(cx, args, IterationKind::Entries)),
    method("forEach", 1, for_each),
    method("keys", 0, |cx, args| iterate(cx, args, IterationKind::Keys)),
    method("values", 0, |cx, args| iterate(cx, args, IterationKind::Values)),
    method("toString", 0, |cx, args| new_text(cx, serialize(cx, this(cx, args)?)?)),
]))
.with(&[&[
    intrinsic("constructor", &CONSTRUCTOR),
    symbol_alias(WellKnown::Iterator, "entries"),
    to_string_tag("URLSearchParams"),
]])
.once_filled(|heap, realm, object| add_inspector(heap, realm, object, &INSPECTOR));

static INSPECTOR: Intrinsic = Intrinsic::function(INSPECTOR_NAME, 2, show);

static ITERATOR_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[iterator_next(step).enumerable(), to_string_tag(Cursor::NAME)])
        .inheriting(&iterator::PROTOTYPE);

type Pair = (String, String);

struct Params(RefCell<Vec<Pair>>);

impl State for Params {
    const NAME: &'static str = "URLSearchParams";

    fn owned_bytes(&self) -> usize {
        self.0.try_borrow().map_or(0, |pairs| pairs.iter().map(size_of_pair).sum())
    }
}

/// The URL whose query these are, or `undefined`.
const OWNER: usize = 0;

struct Cursor {
    kind: IterationKind,
    position: Cell<usize>,
}

impl State for Cursor {
    const NAME: &'static str = "URLSearchParams Iterator";
}

fn size_of_pair((name, value): &Pair) -> usize {
    size_of::<Pair>() + name.len() + value.len()
}

fn parse(query: &str) -> Vec<Pair> {
    form_urlencoded::parse(query.as_bytes()).into_owned().collect()
}

pub(super) fn belonging_to(cx: &Context, url: Object, query: &str) -> Object {
    cx.new_stateful(cx.intrinsic(&PROTOTYPE), Params(parse(query).into()), [url.into()])
}

pub(super) fn reset(cx: &Context, params: Object, query: &str) {
    let state = params.state::<Params>(cx);
    state.0.replace(parse(query));
    cx.heap().memory.charge(state.owned_bytes());
}

pub(super) fn serialize(cx: &Context, params: Object) -> Result<String> {
    let size = params.state::<Params>(cx).owned_bytes();
    cx.check_string_length(size)?;
    cx.work(size / 16)?;
    let mut serializer = form_urlencoded::Serializer::new(String::new());
    Ok(serializer.extend_pairs(pairs(cx, params).iter()).finish())
}

fn this(cx: &Context, args: Args) -> Result<Object> {
    this_instance::<Params>(cx, args)
}

fn pairs(cx: &Context, params: Object) -> Ref<'_, Vec<Pair>> {
    params.state::<Params>(cx).0.borrow()
}

fn change(cx: &Context, params: Object, edit: impl FnOnce(&mut Vec<Pair>)) -> Result<Local> {
    edit(&mut params.state::<Params>(cx).0.borrow_mut());
    if let Some(url) = params.field(cx, OWNER).as_object() {
        super::url::note_changed_params(cx, url);
    }
    Ok(Local::UNDEFINED)
}

fn to_pair(cx: &mut Context, name: Local, value: Local) -> Result<Pair> {
    let pair = (to_text(cx, name)?, to_text(cx, value)?);
    cx.heap().memory.charge(size_of_pair(&pair));
    Ok(pair)
}

fn add(cx: &mut Context, params: Object, name: Local, value: Local) -> Result<()> {
    let pair = to_pair(cx, name, value)?;
    change(cx, params, |pairs| pairs.push(pair)).map(drop)
}

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let prototype = instance_prototype(cx, args, &PROTOTYPE)?;
    let params = cx.new_stateful(prototype, Params(RefCell::default()), [Local::UNDEFINED]);
    let source = args.get(cx, 0);
    if let Some(object) = source.as_object() {
        fill_from_object(cx, params, object)?;
    } else if let Some(query) = to_optional_text(cx, source)? {
        reset(cx, params, query.strip_prefix('?').unwrap_or(&query));
    }
    Ok(params.into())
}

fn fill_from_object(cx: &mut Context, params: Object, source: Object) -> Result<()> {
    let Some(method) = source.local().get_method(cx, WellKnown::Iterator)? else {
        return enumerable_keys(cx, source)?.into_iter().try_for_each(|key| {
            cx.scope(|cx| {
                let value = source.get(cx, key)?;
                add(cx, params, key.to_value(cx), value)
            })
        });
    };
    IteratorRecord::from_method(cx, source.into(), method)?.for_each(cx, |cx, pair| {
        let is_iterable = pair.is_object() && pair.get_method(cx, WellKnown::Iterator)?.is_some();
        let parts = is_iterable.then(|| IteratorRecord::open(cx, pair)?.to_list(cx)).transpose()?;
        let Some(parts) = parts.filter(|parts| parts.len(cx) == 2) else {
            let message = "Each query pair must be an iterable [name, value] tuple";
            return Err(errors::coded(cx, ErrorKind::TypeError, "ERR_INVALID_TUPLE", message));
        };
        add(cx, params, parts.get(cx, 0), parts.get(cx, 1))
    })
}

/// `this`, and a test for pairs with the name in the arguments, and perhaps the value too.
fn query(
    cx: &mut Context,
    args: Args,
    takes_value: bool,
) -> Result<(Object, impl Fn(&Pair) -> bool + use<>)> {
    let params = this(cx, args)?;
    require_arguments(cx, args, &["name"])?;
    let name = to_text(cx, args.get(cx, 0))?;
    let value = if takes_value { to_optional_text(cx, args.get(cx, 1))? } else { None };
    cx.work(pairs(cx, params).len() / 8)?;
    Ok((params, move |pair: &Pair| {
        pair.0 == name && value.as_ref().is_none_or(|value| pair.1 == *value)
    }))
}

fn append(cx: &mut Context, args: Args) -> Result<Local> {
    let params = this(cx, args)?;
    require_arguments(cx, args, &["name", "value"])?;
    add(cx, params, args.get(cx, 0), args.get(cx, 1)).map(|()| Local::UNDEFINED)
}

fn delete(cx: &mut Context, args: Args) -> Result<Local> {
    let (params, matches) = query(cx, args, true)?;
    change(cx, params, |pairs| pairs.retain(|pair| !matches(pair)))
}

fn get(cx: &mut Context, args: Args) -> Result<Local> {
    let (params, matches) = query(cx, args, false)?;
    let pairs = pairs(cx, params);
    pairs.iter().find(|pair| matches(pair)).map_or(Ok(Local::NULL), |pair| new_text(cx, &pair.1))
}

fn get_all(cx: &mut Context, args: Args) -> Result<Local> {
    let (params, matches) = query(cx, args, false)?;
    let values = List::new(cx);
    for (_, value) in pairs(cx, params).iter().filter(|pair| matches(pair)) {
        values.push(cx, new_text(cx, value)?)?;
    }
    Ok(values.into())
}

fn has(cx: &mut Context, args: Args) -> Result<Local> {
    let (params, matches) = query(cx, args, true)?;
    Ok(pairs(cx, params).iter().any(matches).into())
}

fn set(cx: &mut Context, args: Args) -> Result<Local> {
    let params = this(cx, args)?;
    require_arguments(cx, args, &["name", "value"])?;
    let pair = to_pair(cx, args.get(cx, 0), args.get(cx, 1))?;
    cx.work(pairs(cx, params).len() / 8)?;
    change(cx, params, |pairs| {
        let place = pairs.iter().position(|(name, _)| *name == pair.0).unwrap_or(pairs.len());
        pairs.retain(|(name, _)| *name != pair.0);
        pairs.insert(place, pair);
    })
}

fn sort(cx: &mut Context, args: Args) -> Result<Local> {
    let params = this(cx, args)?;
    cx.work(pairs(cx, params).len())?;
    change(cx, params, |pairs| {
        pairs.sort_by(|left, right| left.0.encode_utf16().cmp(right.0.encode_utf16()));
    })
}

fn pair_at(cx: &Context, params: Object, position: usize) -> Result<Option<[Local; 2]>> {
    let pairs = pairs(cx, params);
    let Some((name, value)) = pairs.get(position) else { return Ok(None) };
    Ok(Some([new_text(cx, name)?, new_text(cx, value)?]))
}

fn for_each(cx: &mut Context, args: Args) -> Result<Local> {
    let params = this(cx, args)?;
    let callback = errors::require_function(cx, "callback", args.get(cx, 0))?;
    cx.find_map(0.., |cx, position| {
        let Some([name, value]) = pair_at(cx, params, position)? else { return Ok(Some(())) };
        cx.call(callback, args.get(cx, 1), &[value, name, params.into()]).map(|_| None)
    })?;
    Ok(Local::UNDEFINED)
}

fn iterate(cx: &mut Context, args: Args, kind: IterationKind) -> Result<Local> {
    let (params, cursor) = (this(cx, args)?, Cursor { kind, position: 0.into() });
    Ok(cx.new_stateful(cx.intrinsic(&ITERATOR_PROTOTYPE), cursor, [params.into()]).into())
}

fn step(cx: &mut Context, this: Local) -> Result<Option<Local>> {
    let object = this.as_stateful::<Cursor>(cx);
    let object = object.ok_or_else(|| invalid_this(cx, "URLSearchParamsIterator"))?;
    let cursor = object.state::<Cursor>(cx);
    let pair = pair_at(cx, object.object_field(cx, 0), cursor.position.get())?;
    cursor.position.update(|position| position + usize::from(pair.is_some()));
    Ok(pair.map(|[name, value]| match cursor.kind {
        IterationKind::Keys => name,
        IterationKind::Values => value,
        IterationKind::Entries => cx.new_array(&[name, value]).into(),
    }))
}

fn show(cx: &mut Context, args: Args) -> Result<Local> {
    let (params, options) = (this(cx, args)?, inspector_options(cx, args)?);
    if options.depth < 0.0 {
        return new_text(cx, "[Object]");
    }
    let mut entries = Vec::new();
    while let Some(pair) = pair_at(cx, params, entries.len())? {
        let [name, value] = pair.map(|part| inspect::inspect(cx, part, &options));
        entries.push(format!("{} => {}", name?, value?));
    }
    let (class, line) = (class_name(cx, params.into())?, entries.join(", "));
    let text = if entries.is_empty() {
        format!("{class} {{}}")
    } else if inspect::width(&line) as f64 > options.break_length {
        format!("{class} {{\n  {} }}", entries.join(",\n  "))
    } else {
        format!("{class} {{ {line} }}")
    };
    new_text(cx, text)
}
