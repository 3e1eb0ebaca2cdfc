//! Ties each of the library's types to its class: receivers, prototypes and new objects.

use super::convert::{OrThrow, ToScript};
use super::*;
use temporal_rs::{
    Duration, Instant, PlainDate, PlainDateTime, PlainMonthDay, PlainTime, PlainYearMonth,
    TemporalResult, ZonedDateTime,
};

pub trait Class: Clone + Into<Temporal> {
    const NAME: &'static str;

    fn pick(value: &Temporal) -> Option<&Self>;
}

macro_rules! classes {
    ($($class:ident in $module:ident),*) => {
        $(
            impl Class for $class {
                const NAME: &'static str = concat!("Temporal.", stringify!($class));

                fn pick(value: &Temporal) -> Option<&Self> {
                    if let Temporal::$class(value) = value { Some(value) } else { None }
                }
            }

            impl From<$class> for Temporal {
                fn from(value: $class) -> Self {
                    Self::$class(value)
                }
            }

            impl ToScript for $class {
                fn to_script(self, cx: &Context) -> Result<Local> {
                    let value = Temporal::$class(self);
                    Ok(create(cx, cx.intrinsic(value.prototype()), value))
                }
            }
        )*

        impl Temporal {
            /// Such as `Temporal.PlainDate`.
            pub fn class_name(&self) -> &'static str {
                match self {
                    $(Self::$class(_) => $class::NAME),*
                }
            }

            fn prototype(&self) -> &'static Intrinsic {
                match self {
                    $(Self::$class(_) => &$module::PROTOTYPE),*
                }
            }
        }
    };
}

classes! {
    Duration in duration,
    Instant in instant,
    PlainDate in plain_date,
    PlainDateTime in plain_date_time,
    PlainMonthDay in plain_month_day,
    PlainTime in plain_time,
    PlainYearMonth in plain_year_month,
    ZonedDateTime in zoned_date_time
}

fn create(cx: &Context, prototype: Object, value: Temporal) -> Local {
    cx.new_stateful(prototype, Box::new(value), []).into()
}

/// The last step of a constructor.
pub fn instantiate(
    cx: &mut Context,
    new_target: Object,
    value: TemporalResult<impl Class>,
) -> Result<Local> {
    let value: Temporal = value.or_throw(cx)?.into();
    let prototype = new_target.prototype_for_instance(cx, value.prototype())?;
    Ok(create(cx, prototype, value))
}

/// A copy of what the receiver stands for, which stays valid while scripts run.
pub fn this<T: Class>(cx: &Context, args: Args) -> Result<T> {
    let value = Temporal::of(cx, args.this(cx)).and_then(T::pick);
    value.cloned().ok_or_else(|| args.incompatible_receiver(cx, T::NAME))
}
