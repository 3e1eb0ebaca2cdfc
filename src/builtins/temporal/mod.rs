//! `Temporal`, as a binding to `temporal_rs`: <https://tc39.es/proposal-temporal/>

mod locale;
mod state;

pub use state::Temporal;
