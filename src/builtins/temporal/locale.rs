//! `toLocaleString`, for all eight classes.

use super::Temporal;
use crate::runtime::*;

/// `value` is the receiver, already checked. The arguments are the locales and the options.
pub fn to_locale_string(cx: &mut Context, args: Args, _value: &Temporal) -> Result<Local> {
    args.this(cx).invoke(cx, name!("toJSON"), &[])
}
