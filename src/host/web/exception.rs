//! `DOMException`: <https://webidl.spec.whatwg.org/#idl-DOMException>

use super::interface::{instance_prototype, option};
use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("DOMException", 0, construct, Some(&PROTOTYPE), &CODE_CONSTANTS);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    getter("name", |cx, args| read(cx, args, NAME)).enumerable(),
    getter("message", |cx, args| read(cx, args, MESSAGE)).enumerable(),
    getter("code", code).enumerable(),
    to_string_tag("DOMException"),
])
.with(&[&CODE_CONSTANTS])
.inheriting_core(Core::ErrorPrototype);

/// The constant and the name for each numeric code, from 1. Three codes have no name.
const CODES: [(&str, Option<&str>); 25] = [
    ("INDEX_SIZE_ERR", Some("IndexSizeError")),
    ("DOMSTRING_SIZE_ERR", None),
    ("HIERARCHY_REQUEST_ERR", Some("HierarchyRequestError")),
    ("WRONG_DOCUMENT_ERR", Some("WrongDocumentError")),
    ("INVALID_CHARACTER_ERR", Some("InvalidCharacterError")),
    ("NO_DATA_ALLOWED_ERR", None),
    ("NO_MODIFICATION_ALLOWED_ERR", Some("NoModificationAllowedError")),
    ("NOT_FOUND_ERR", Some("NotFoundError")),
    ("NOT_SUPPORTED_ERR", Some("NotSupportedError")),
    ("INUSE_ATTRIBUTE_ERR", Some("InUseAttributeError")),
    ("INVALID_STATE_ERR", Some("InvalidStateError")),
    ("SYNTAX_ERR", Some("SyntaxError")),
    ("INVALID_MODIFICATION_ERR", Some("InvalidModificationError")),
    ("NAMESPACE_ERR", Some("NamespaceError")),
    ("INVALID_ACCESS_ERR", Some("InvalidAccessError")),
    ("VALIDATION_ERR", None),
    ("TYPE_MISMATCH_ERR", Some("TypeMismatchError")),
    ("SECURITY_ERR", Some("SecurityError")),
    ("NETWORK_ERR", Some("NetworkError")),
    ("ABORT_ERR", Some("AbortError")),
    ("URL_MISMATCH_ERR", Some("URLMismatchError")),
    ("QUOTA_EXCEEDED_ERR", Some("QuotaExceededError")),
    ("TIMEOUT_ERR", Some("TimeoutError")),
    ("INVALID_NODE_TYPE_ERR", Some("InvalidNodeTypeError")),
    ("DATA_CLONE_ERR", Some("DataCloneError")),
];

static CODE_CONSTANTS: [Member; CODES.len()] = {
    let mut members = [constant("", 0.0); CODES.len()];
    let mut index = 0;
    while index < CODES.len() {
        members[index] = constant(CODES[index].0, (index + 1) as f64).enumerable();
        index += 1;
    }
    members
};

pub struct DomException;

impl State for DomException {
    const NAME: &'static str = "DOMException";
}

const NAME: usize = 0;
const MESSAGE: usize = 1;

fn create(cx: &mut Context, prototype: Object, name: Local, message: Local) -> Result<Object> {
    let exception = cx.new_stateful(prototype, DomException, [name, message]);
    exception.capture_stack(cx, None)?;
    Ok(exception)
}

pub fn new(cx: &mut Context, name: &str, message: &str) -> Result<Object> {
    let (name, message) = (cx.new_string(name)?, cx.new_string(message)?);
    create(cx, cx.intrinsic(&PROTOTYPE), name.into(), message.into())
}

pub fn throw(cx: &mut Context, name: &str, message: &str) -> Throw {
    new(cx, name, message).map_or_else(|thrown| thrown, |exception| cx.throw(exception))
}

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let prototype = instance_prototype(cx, args, &PROTOTYPE)?;
    let (message, options) = (args.get(cx, 0), args.get(cx, 1));
    let message = message.defined().unwrap_or(cx.static_string(name!("")).into()).to_string(cx)?;
    let name = if options.is_object() { option(cx, options, "name")? } else { options };
    let name = name.defined().unwrap_or(cx.static_string(name!("Error")).into()).to_string(cx)?;
    let exception = create(cx, prototype, name.into(), message.into())?;
    if let Some(cause) = option(cx, options, "cause")?.defined() {
        exception.put(cx, name!("cause"), cause, Attributes::HIDDEN);
    }
    Ok(exception.into())
}

fn read(cx: &Context, args: Args, field: usize) -> Result<Local> {
    Ok(args.this_stateful::<DomException>(cx)?.field(cx, field))
}

fn code(cx: &mut Context, args: Args) -> Result<Local> {
    let name = read(cx, args, NAME)?.to_string(cx)?.text(cx);
    let position = CODES.iter().position(|(_, known)| known.is_some_and(|known| name == known));
    Ok(position.map_or(0, |position| position + 1).into())
}
