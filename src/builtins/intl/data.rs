//! Reading ICU4X's compiled data, where its formatters do not offer what ECMA-402 asks.

use super::options::unsupported;
use crate::runtime::{Context, Result};
use icu::decimal::provider::{Baked as DecimalData, DecimalDigitsV1, DecimalSymbolsV1};
use icu::locale::Locale;
use icu_provider::prelude::*;
use std::fmt::Display;

pub use icu::experimental::provider::Baked as Experimental;

pub fn request<M: DataMarker>(
    provider: &impl DataProvider<M>,
    locale: &Locale,
    attributes: &str,
) -> Option<DataResponse<M>> {
    let locale = M::INFO.make_locale(locale.into());
    let attributes = DataMarkerAttributes::try_from_str(attributes).ok()?;
    let id = DataIdentifierBorrowed::for_marker_attributes_and_locale(attributes, &locale);
    let mut metadata = DataRequestMetadata::default();
    metadata.silent = true;
    provider.load(DataRequest { id, metadata }).ok()
}

pub fn load<M: DataMarker>(
    provider: &impl DataProvider<M>,
    locale: &Locale,
    attributes: &str,
) -> Option<DataPayload<M>> {
    request(provider, locale, attributes).map(|response| response.payload)
}

/// Data that may differ with the numbering system.
pub fn load_for_digits<M: DataMarker>(
    provider: &impl DataProvider<M>,
    locale: &Locale,
    numbering_system: &str,
) -> Option<DataPayload<M>> {
    load(provider, locale, numbering_system).or_else(|| load(provider, locale, ""))
}

/// Turns a failure to load into an error for the script.
pub fn loaded<T>(cx: &Context, result: std::result::Result<T, impl Display>) -> Result<T> {
    result.map_err(|error| unsupported(cx, format_args!("these options: {error}")))
}

pub fn present<T>(cx: &Context, data: Option<T>) -> Result<T> {
    data.ok_or_else(|| unsupported(cx, "these options in this locale"))
}

pub fn has_numbering_system(name: &str) -> bool {
    load::<DecimalDigitsV1>(&DecimalData, &Locale::UNKNOWN, name).is_some()
}

pub fn default_numbering_system(locale: &Locale) -> String {
    let symbols = load::<DecimalSymbolsV1>(&DecimalData, locale, "");
    symbols.as_ref().map_or("latn", |symbols| symbols.get().numsys()).to_owned()
}
