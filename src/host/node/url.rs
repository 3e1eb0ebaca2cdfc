//! `node:url`: <https://nodejs.org/api/url.html>

use super::path;
use crate::host::web::interface::{enumerable, new_text};
use crate::host::web::url::UrlData;
use crate::host::{errors, web};
use crate::runtime::*;
use url::{Url, quirks};

pub static MODULE: Intrinsic = Intrinsic::object(&enumerable([
    intrinsic("URL", &web::url::CONSTRUCTOR),
    intrinsic("URLSearchParams", &web::search_params::CONSTRUCTOR),
    method("domainToASCII", 1, |cx, args| convert_domain(cx, args, quirks::domain_to_ascii)),
    method("domainToUnicode", 1, |cx, args| convert_domain(cx, args, quirks::domain_to_unicode)),
    method("pathToFileURL", 1, path_to_file_url),
    method("fileURLToPath", 1, file_url_to_path),
]));

fn convert_domain(cx: &mut Context, args: Args, convert: fn(&str) -> String) -> Result<Local> {
    let domain = web::url::to_part(cx, args.get(cx, 0))?;
    new_text(cx, convert(&domain))
}

fn path_to_file_url(cx: &mut Context, args: Args) -> Result<Local> {
    let given = errors::require_string(cx, "path", args.get(cx, 0))?;
    let absolute = path::resolve(cx, &given);
    let make = if given.ends_with('/') { Url::from_directory_path } else { Url::from_file_path };
    match make(absolute) {
        Ok(url) => Ok(web::url::create(cx, url).into()),
        Err(()) => Err(errors::invalid_value(cx, "path", "is invalid", args.get(cx, 0))),
    }
}

fn file_url_to_path(cx: &mut Context, args: Args) -> Result<Local> {
    let given = args.get(cx, 0);
    let path = if let Some(url) = given.as_stateful::<UrlData>(cx) {
        to_path(cx, &web::url::current(cx, url)?.borrow())?
    } else if let Some(text) = given.as_string() {
        to_path(cx, &web::url::parse(text.to_utf8(cx), None).map_err(|it| it.throw(cx))?)?
    } else {
        return Err(errors::invalid_type(
            cx,
            "path",
            "of type string or an instance of URL",
            given,
        ));
    };
    new_text(cx, path.to_string_lossy())
}

pub fn to_path(cx: &Context, url: &Url) -> Result<std::path::PathBuf> {
    let refuse = |code, message| errors::coded(cx, ErrorKind::TypeError, code, message);
    if url.scheme() != "file" {
        return Err(refuse("ERR_INVALID_URL_SCHEME", "The URL must be of scheme file"));
    } else if url.path().to_ascii_lowercase().contains("%2f") {
        let message = "File URL path must not include encoded / characters";
        return Err(refuse("ERR_INVALID_FILE_URL_PATH", message));
    }
    url.to_file_path().map_err(|()| {
        refuse("ERR_INVALID_FILE_URL_HOST", "File URL host must be \"localhost\" or empty")
    })
}
