//! `toLocaleString`, for all eight classes.

use super::Temporal;
use super::convert::ToScript;
use crate::runtime::*;

/// `value` is the receiver, already checked. The arguments are the locales and the options.
pub fn to_locale_string(cx: &mut Context, _args: Args, value: &Temporal) -> Result<Local> {
    value.to_iso_string().to_script(cx)
}
