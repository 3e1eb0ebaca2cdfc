//! Any serde type as a JavaScript value, with no JSON text in between.

mod read;
mod write;

use super::Error;
use super::convert::{from_js, into_js};
use super::exception::Failure;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt;

/// Converts what it wraps with serde, wherever a value goes to or comes from a script.
///
/// Data has the shape that `serde_json` would give it, except that bytes are a `Uint8Array` and
/// integers beyond ±(2⁵³ − 1) are BigInts. An error gives the [path](Error::path) to the bad part.
///
/// ```
/// use joke::Serde;
///
/// #[derive(serde::Serialize, serde::Deserialize, Debug)]
/// struct Item { name: String, price: f64 }
///
/// let mut cx = joke::Context::new();
/// cx.set_global("tea", Serde(&Item { name: "tea".into(), price: 4.0 }))?;
/// let Serde(item): Serde<Item> = cx.eval("({ ...tea, price: tea.price / 2 })")?;
/// assert_eq!(item.price, 2.0);
///
/// let error = cx.eval::<Serde<Vec<Item>>>("[tea, { name: 'air', price: 'free' }]").unwrap_err();
/// assert_eq!(error.path().unwrap(), "[1].price");
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

into_js! {
    [T: Serialize] Serde<T> => |Serde(data), engine| write::to_local(engine, &data);
}

from_js! {
    [T: DeserializeOwned] Serde<T> => |value, reader| read::from_local(reader, value).map(Serde);
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Thrown(_) => formatter.write_str("a script threw an exception"),
            Self::Error(error) => formatter.write_str(&error.message_with_path()),
        }
    }
}

impl std::error::Error for Failure {}

impl serde::ser::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Error::conversion(message.to_string()).into()
    }
}

impl serde::de::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Error::conversion(message.to_string()).into()
    }
}
