//! `node:url`: <https://nodejs.org/api/url.html>

use super::{buffer, path};
use crate::host::embedded::{self, lazy_export};
use crate::host::web::interface::{enumerable, new_text, option, require_arguments, to_text};
use crate::host::web::url::UrlData;
use crate::host::{errors, web};
use crate::runtime::*;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use url::{Url, quirks};

pub static MODULE: Intrinsic = Intrinsic::object(&enumerable([
    intrinsic("URL", &web::url::CONSTRUCTOR),
    intrinsic("URLSearchParams", &web::search_params::CONSTRUCTOR),
    method("domainToASCII", 1, |cx, args| convert_domain(cx, args, quirks::domain_to_ascii)),
    method("domainToUnicode", 1, |cx, args| convert_domain(cx, args, quirks::domain_to_unicode)),
    method("pathToFileURL", 1, path_to_file_url),
    method("fileURLToPath", 1, |cx, args| match String::from_utf8(path_bytes(cx, args)?) {
        Ok(path) => new_text(cx, path),
        Err(_) => Err(cx.error(ErrorKind::UriError, "URI malformed")),
    }),
    method("fileURLToPathBuffer", 1, |cx, args| {
        let bytes = path_bytes(cx, args)?;
        buffer::adopt(cx, bytes)
    }),
    lazy_export!("Url", "url/legacy.js"),
    lazy_export!("format", "url/legacy.js"),
    lazy_export!("parse", "url/legacy.js"),
    lazy_export!("resolve", "url/legacy.js"),
    lazy_export!("resolveObject", "url/legacy.js"),
    lazy_export!("urlToHttpOptions", "url/legacy.js"),
]));

/// What a path may hold that would mean something else in a URL, or that Node escapes.
const ESCAPED_IN_PATH: &AsciiSet = &{
    let (mut set, mut rest) = (CONTROLS.add(b' '), b"\"#%<>?[\\]^`{|}~".as_slice());
    while let [first, others @ ..] = rest {
        (set, rest) = (set.add(*first), others);
    }
    set
};

fn convert_domain(cx: &mut Context, args: Args, convert: fn(&str) -> String) -> Result<Local> {
    require_arguments(cx, args, &["domain"])?;
    let domain = web::url::to_part(cx, args.get(cx, 0))?;
    new_text(cx, convert(&domain))
}

/// The option `windows`, which is whether this is Windows unless it is given.
fn wants_windows(cx: &mut Context, args: Args) -> Result<bool> {
    let given = option(cx, args.get(cx, 1), "windows")?;
    Ok(if given.is_nullish() { cfg!(windows) } else { given.to_boolean(cx) })
}

fn path_to_file_url(cx: &mut Context, args: Args) -> Result<Local> {
    let given = errors::require_string(cx, "path", args.get(cx, 0))?;
    let is_windows = wants_windows(cx, args)?;
    let mut absolute = match is_windows {
        true => {
            let rules = embedded::default_export(cx, "path_win32.js")?.local();
            let resolved = rules.invoke(cx, "resolve", &[args.get(cx, 0)])?;
            to_text(cx, resolved)?.replace('\\', "/")
        }
        false => path::resolve(cx, &given)?,
    };
    if (given.ends_with('/') || is_windows && given.ends_with('\\')) && !absolute.ends_with('/') {
        absolute.push('/');
    }
    // What follows `file://`: a server's name, or else a slash.
    let located = ["//?/UNC/", "//?", "//"].iter().find_map(|start| absolute.strip_prefix(start));
    let start = if located.is_some() || absolute.starts_with('/') { "file://" } else { "file:///" };
    let escaped = utf8_percent_encode(located.unwrap_or(&absolute), ESCAPED_IN_PATH);
    let url = web::url::parse(format!("{start}{escaped}"), None).map_err(|it| it.throw(cx))?;
    Ok(web::url::create(cx, url).into())
}

fn path_bytes(cx: &mut Context, args: Args) -> Result<Vec<u8>> {
    let (given, is_windows) = (args.get(cx, 0), wants_windows(cx, args)?);
    let url = if let Some(url) = given.as_stateful::<UrlData>(cx) {
        web::url::current(cx, url)?.borrow().clone()
    } else if let Some(text) = given.as_string() {
        web::url::parse(text.to_utf8(cx), None).map_err(|it| it.throw(cx))?
    } else {
        return Err(errors::invalid_type(
            cx,
            "path",
            "of type string or an instance of URL",
            given,
        ));
    };
    let (code, message) = match decode_path(&url, is_windows) {
        Ok(bytes) => return Ok(bytes),
        Err(refusal) => refusal,
    };
    let error = errors::new_coded(cx, ErrorKind::TypeError, code, message)?;
    error.put(cx, name!("input"), web::url::create(cx, url), Attributes::PLAIN);
    Err(cx.throw(error))
}

/// Fails with a code and a message.
fn decode_path(
    url: &Url,
    is_windows: bool,
) -> std::result::Result<Vec<u8>, (&'static str, &'static str)> {
    const BAD_PATH: &str = "ERR_INVALID_FILE_URL_PATH";
    let (lowered, host) = (url.path().to_ascii_lowercase(), url.host_str().unwrap_or_default());
    let mut path: Vec<u8> = percent_decode_str(url.path()).collect();
    if url.scheme() != "file" {
        return Err(("ERR_INVALID_URL_SCHEME", "The URL must be of scheme file"));
    } else if lowered.contains("%2f") || is_windows && lowered.contains("%5c") {
        return Err((BAD_PATH, "File URL path must not include encoded / characters"));
    } else if !is_windows && host.is_empty() {
        return Ok(path);
    } else if !is_windows {
        return Err(("ERR_INVALID_FILE_URL_HOST", "File URL host must be \"localhost\" or empty"));
    }
    path.iter_mut().filter(|byte| **byte == b'/').for_each(|byte| *byte = b'\\');
    match path.as_slice() {
        _ if !host.is_empty() => {
            Ok([br"\\", quirks::domain_to_unicode(host).as_bytes(), &path].concat())
        }
        [_, drive, b':', ..] if drive.is_ascii_alphabetic() => Ok(path.split_off(1)),
        _ => Err((BAD_PATH, "File URL path must be absolute")),
    }
}
