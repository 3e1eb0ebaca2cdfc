//! Which digits of a number are shown: the options, and rounding by them.

use crate::builtins::intl::options::{Options, Record, Word, number_in_range, out_of_range};
use crate::runtime::*;
use fixed_decimal::{Decimal, RoundingIncrement, SignedRoundingMode, UnsignedRoundingMode};

const INCREMENTS: &[i16] = &[1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000];
const MODES: &[Word] = &[
    "halfExpand",
    "ceil",
    "floor",
    "expand",
    "trunc",
    "halfCeil",
    "halfFloor",
    "halfTrunc",
    "halfEven",
];

/// The least and the most digits.
pub type Bounds = (i16, i16);

#[derive(Clone)]
pub struct Digits {
    pub integer: i16,
    pub fraction: Option<Bounds>,
    significant: Option<Bounds>,
    increment: i16,
    pub mode: Word,
    priority: Word,
    trailing_zeros: Word,
}

impl Digits {
    pub const DEFAULT: Self = Self {
        integer: 1,
        fraction: Some((0, 3)),
        significant: None,
        increment: 1,
        mode: "halfExpand",
        priority: "auto",
        trailing_zeros: "auto",
    };

    /// <https://tc39.es/ecma402/#sec-setnfdigitoptions>
    pub fn read(
        cx: &mut Context,
        options: Options,
        mut usual: Bounds,
        is_compact: bool,
    ) -> Result<Self> {
        let integer = options.number(cx, "minimumIntegerDigits", 1..=21)?.unwrap_or(1);
        let least_fraction = options.get(cx, "minimumFractionDigits")?;
        let most_fraction = options.get(cx, "maximumFractionDigits")?;
        let least_significant = options.get(cx, "minimumSignificantDigits")?;
        let most_significant = options.get(cx, "maximumSignificantDigits")?;
        let increment = options.number(cx, "roundingIncrement", 1..=5000)?.unwrap_or(1);
        if !INCREMENTS.contains(&increment) {
            return Err(out_of_range(cx, "roundingIncrement", &increment.to_string()));
        }
        let mode = options.choice(cx, "roundingMode", MODES)?;
        let mut priority =
            options.choice(cx, "roundingPriority", &["auto", "morePrecision", "lessPrecision"])?;
        let trailing_zeros =
            options.choice(cx, "trailingZeroDisplay", &["auto", "stripIfInteger"])?;
        if increment != 1 {
            usual.1 = usual.0;
        }

        let has_significant = least_significant.or(most_significant).is_some();
        let has_fraction = least_fraction.or(most_fraction).is_some();
        let (mut significant, mut fraction) = (None, None);
        if priority != "auto" || has_significant {
            significant = Some(significant_bounds(cx, least_significant, most_significant)?);
        }
        if priority != "auto" || (!has_significant && (has_fraction || !is_compact)) {
            fraction = Some(fraction_bounds(cx, least_fraction, most_fraction, usual)?);
        }
        if significant.is_none() && fraction.is_none() {
            (fraction, significant, priority) = (Some((0, 0)), Some((1, 2)), "morePrecision");
        }
        if increment != 1 && significant.is_some() {
            return Err(cx.type_error("roundingIncrement cannot be used with significant digits"));
        }
        if increment != 1 && fraction.is_some_and(|(least, most)| least != most) {
            return Err(cx.range_error("maximumFractionDigits value is out of range."));
        }
        Ok(Self { integer, fraction, significant, increment, mode, priority, trailing_zeros })
    }

    pub fn report_bounds(&self, record: &Record<'_>) {
        record.value("minimumIntegerDigits", i32::from(self.integer));
        for (name, bounds) in [("Fraction", self.fraction), ("Significant", self.significant)] {
            if let Some((least, most)) = bounds {
                record.value(&format!("minimum{name}Digits"), i32::from(least));
                record.value(&format!("maximum{name}Digits"), i32::from(most));
            }
        }
    }

    pub fn report_rounding(&self, record: &Record<'_>) -> Result<()> {
        record.value("roundingIncrement", i32::from(self.increment));
        record.text("roundingMode", self.mode)?;
        record.text("roundingPriority", self.priority)?;
        record.text("trailingZeroDisplay", self.trailing_zeros)
    }

    /// <https://tc39.es/ecma402/#sec-formatnumberstring>
    pub fn round(&self, number: &mut Decimal) {
        let magnitude = number.nonzero_magnitude_start();
        let significant = self.significant.filter(|&(_, most)| {
            self.fraction.is_none_or(|(_, most_fraction)| {
                (magnitude - most < -most_fraction) == (self.priority == "morePrecision")
            })
        });
        let last_shown = if let Some((least, most)) = significant {
            number.round_with_mode(magnitude - most + 1, self.rounding_mode());
            number.nonzero_magnitude_start() - least + 1
        } else {
            let (least, most) = self.fraction.unwrap_or_default();
            let (zeros, multiple) = self.split_increment();
            number.round_with_mode_and_increment(zeros - most, self.rounding_mode(), multiple);
            -least
        };
        number.trim_end();
        number.pad_end(last_shown.min(0));
        if self.trailing_zeros == "stripIfInteger" {
            number.trim_end_if_integer();
        }
        number.trim_start();
        number.pad_start(self.integer);
    }

    /// The increment as a power of ten and a multiple of it.
    fn split_increment(&self) -> (i16, RoundingIncrement) {
        let (mut zeros, mut rest) = (0, self.increment);
        while rest % 10 == 0 {
            (zeros, rest) = (zeros + 1, rest / 10);
        }
        let multiple = match rest {
            2 => RoundingIncrement::MultiplesOf2,
            5 => RoundingIncrement::MultiplesOf5,
            25 => RoundingIncrement::MultiplesOf25,
            _ => RoundingIncrement::MultiplesOf1,
        };
        (zeros, multiple)
    }

    fn rounding_mode(&self) -> SignedRoundingMode {
        use SignedRoundingMode::{Ceil, Floor, HalfCeil, HalfFloor, Unsigned};
        match self.mode {
            "halfExpand" => Unsigned(UnsignedRoundingMode::HalfExpand),
            "ceil" => Ceil,
            "floor" => Floor,
            "expand" => Unsigned(UnsignedRoundingMode::Expand),
            "trunc" => Unsigned(UnsignedRoundingMode::Trunc),
            "halfCeil" => HalfCeil,
            "halfFloor" => HalfFloor,
            "halfTrunc" => Unsigned(UnsignedRoundingMode::HalfTrunc),
            _ => Unsigned(UnsignedRoundingMode::HalfEven),
        }
    }
}

fn significant_bounds(
    cx: &mut Context,
    least: Option<Local>,
    most: Option<Local>,
) -> Result<Bounds> {
    let least = number_in_range(cx, least, "minimumSignificantDigits", 1..=21)?.unwrap_or(1);
    Ok((least, number_in_range(cx, most, "maximumSignificantDigits", least..=21)?.unwrap_or(21)))
}

fn fraction_bounds(
    cx: &mut Context,
    least: Option<Local>,
    most: Option<Local>,
    usual: Bounds,
) -> Result<Bounds> {
    let least = number_in_range(cx, least, "minimumFractionDigits", 0..=100)?;
    let most = number_in_range(cx, most, "maximumFractionDigits", least.unwrap_or(0)..=100)?;
    let least = least.unwrap_or(usual.0.min(most.unwrap_or(usual.0)));
    Ok((least, most.unwrap_or(usual.1.max(least))))
}
