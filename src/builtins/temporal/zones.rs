//! Gives the library the time-zone rules that `Date` uses. Only the list of names is its own.

use crate::base::date::{self, Zone};
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use temporal_rs::unix_time::EpochNanoseconds;
use temporal_rs::{TimeZone, UtcOffset};
use timezone_provider::provider::{
    CandidateEpochNanoseconds as Candidates, EpochNanosecondsAndOffset, GapEntryOffsets,
    IsoDateTime, NormalizedId, ResolvedId, TimeZoneId, TimeZoneNormalizer, TimeZoneProvider,
    TransitionDirection, UtcOffsetSeconds,
};
use timezone_provider::{CompiledNormalizer as Names, TimeZoneProviderError as Error};

type Result<T> = std::result::Result<T, Error>;

const NS_PER_MS: i128 = 1_000_000;
/// No offset is as large as a day.
const OFFSET_BOUND: i64 = temporal_rs::MS_PER_DAY as i64;

thread_local! {
    static LOADED: RefCell<BTreeMap<NormalizedId, Zone>> = const { RefCell::new(BTreeMap::new()) };
}

/// What the library's `…_with_provider` methods take.
pub struct Zones;

/// The zone of `Date`. One that has no name, such as a POSIX rule in `TZ`, is its present offset.
pub fn system_time_zone() -> TimeZone {
    let named = date::local_identifier().and_then(|name| Zones.get(name.as_bytes()).ok());
    if let Some(id) = named.and_then(|id| Zones.canonicalized(id).ok()) {
        return TimeZone::IanaIdentifier(id);
    }
    let now = jiff::Timestamp::now().as_millisecond() as f64;
    match (date::local_offset(now) / 60_000.0) as i16 {
        0 => TimeZone::utc_with_provider(&Zones),
        minutes => UtcOffset::from_minutes(minutes).into(),
    }
}

fn with_rules<T>(id: TimeZoneId, read: impl FnOnce(&mut Zone) -> T) -> Result<T> {
    LOADED.with_borrow_mut(|loaded| match loaded.entry(id.normalized) {
        Entry::Occupied(entry) => Ok(read(entry.into_mut())),
        Entry::Vacant(entry) => Ok(read(entry.insert(load(id.normalized)?))),
    })
}

fn load(name: NormalizedId) -> Result<Zone> {
    let find = |name| Zone::named(Names.identifier(name).ok()?);
    // Names that are equal must have equal rules, wherever the system's links lead.
    let zone = find(Names.canonicalized(name)?).or_else(|| find(name));
    zone.ok_or(Error::Range("The time zone database lacks this zone."))
}

fn to_milliseconds(nanoseconds: i128) -> Result<i64> {
    let time = i64::try_from(nanoseconds.div_euclid(NS_PER_MS)).ok();
    time.filter(|time| time.unsigned_abs() < 1 << 62).ok_or(Error::InstantOutOfRange)
}

fn to_nanoseconds(milliseconds: i64) -> EpochNanoseconds {
    EpochNanoseconds(i128::from(milliseconds) * NS_PER_MS)
}

fn to_seconds(offset: i64) -> UtcOffsetSeconds {
    UtcOffsetSeconds(offset / 1000)
}

/// The moments at which a zone's clocks show a time, or the change that skips it.
fn candidates(zone: &mut Zone, wall_nanoseconds: i128, wall: i64) -> Candidates {
    let candidate = |offset| EpochNanosecondsAndOffset {
        ns: EpochNanoseconds(wall_nanoseconds - to_nanoseconds(offset).0),
        offset: to_seconds(offset),
    };
    let mut before = zone.offset_at(wall - OFFSET_BOUND);
    let mut time = wall - OFFSET_BOUND;
    while let Some(change) = zone.next_change(time).filter(|&it| it <= wall + OFFSET_BOUND) {
        let after = zone.offset_at(change);
        match (wall - before < change, wall - after >= change) {
            (true, true) => return Candidates::Two([candidate(before), candidate(after)]),
            (true, false) => break,
            (false, true) => (time, before) = (change, after),
            (false, false) => {
                return Candidates::Zero(GapEntryOffsets {
                    offset_before: to_seconds(before),
                    offset_after: to_seconds(after),
                    transition_epoch: to_nanoseconds(change),
                });
            }
        }
    }
    Candidates::One(candidate(before))
}

impl TimeZoneProvider for Zones {
    fn get(&self, name: &[u8]) -> Result<TimeZoneId> {
        let id = TimeZoneId { normalized: Names.normalized(name)?, resolved: ResolvedId(0) };
        with_rules(id, |_| id)
    }

    fn identifier(&self, id: TimeZoneId) -> Result<Cow<'_, str>> {
        Names.identifier(id.normalized).map(Cow::Borrowed)
    }

    fn canonicalized(&self, id: TimeZoneId) -> Result<TimeZoneId> {
        Ok(TimeZoneId { normalized: Names.canonicalized(id.normalized)?, ..id })
    }

    fn candidate_nanoseconds_for_local_epoch_nanoseconds(
        &self,
        id: TimeZoneId,
        wall: IsoDateTime,
    ) -> Result<Candidates> {
        let nanoseconds = wall.as_nanoseconds().0;
        let milliseconds = to_milliseconds(nanoseconds)?;
        with_rules(id, |zone| candidates(zone, nanoseconds, milliseconds))
    }

    fn transition_nanoseconds_for_utc_epoch_nanoseconds(
        &self,
        id: TimeZoneId,
        nanoseconds: i128,
    ) -> Result<UtcOffsetSeconds> {
        let time = to_milliseconds(nanoseconds)?;
        with_rules(id, |zone| to_seconds(zone.offset_at(time)))
    }

    fn get_time_zone_transition(
        &self,
        id: TimeZoneId,
        nanoseconds: i128,
        direction: TransitionDirection,
    ) -> Result<Option<EpochNanoseconds>> {
        let (now, just_before) = (to_milliseconds(nanoseconds)?, to_milliseconds(nanoseconds - 1)?);
        let change = with_rules(id, |zone| match direction {
            TransitionDirection::Next => zone.next_change(now),
            TransitionDirection::Previous => zone.last_change(just_before),
        })?;
        Ok(change.map(to_nanoseconds))
    }
}
