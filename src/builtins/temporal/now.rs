//! `Temporal.Now`: <https://tc39.es/proposal-temporal/#sec-temporal-now-object>

use super::methods::*;
use super::system_time_zone;

pub static NOW: Intrinsic = Intrinsic::object(&[
    method("instant", 0, |cx, _| instant(cx).to_script(cx)),
    method("timeZoneId", 0, |cx, _| {
        system_time_zone().identifier_with_provider(&Zones).to_script(cx)
    }),
    method("plainDateTimeISO", 0, |cx, args| zoned(cx, args)?.to_plain_date_time().to_script(cx)),
    method("zonedDateTimeISO", 0, |cx, args| zoned(cx, args)?.to_script(cx)),
    method("plainDateISO", 0, |cx, args| zoned(cx, args)?.to_plain_date().to_script(cx)),
    method("plainTimeISO", 0, |cx, args| zoned(cx, args)?.to_plain_time().to_script(cx)),
    to_string_tag("Temporal.Now"),
]);

fn instant(cx: &Context) -> TemporalResult<Instant> {
    Instant::try_new(cx.now().as_nanosecond())
}

/// This moment in the zone that the argument names, or else in the system's.
fn zoned(cx: &Context, args: Args) -> Result<ZonedDateTime> {
    let zone = match args.get(cx, 0).defined() {
        Some(zone) => to_time_zone(cx, zone)?,
        None => system_time_zone(),
    };
    instant(cx).and_then(|now| now.to_zoned_date_time_iso_with_provider(zone, &Zones)).or_throw(cx)
}
