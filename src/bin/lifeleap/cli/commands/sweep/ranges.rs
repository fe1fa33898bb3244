//! Expands the ranges in `--vary`, such as `1MiB..64MiB`, `1..8:+1` or `1e3..1e6:x10`.
//!
//! A number of steps may be too large for a float, and a share or a factor has a fraction. So all amounts are big
//! integers that count millionths.

use crate::cli::options::values::steps;
use crate::experiment::KnobValue;
use bytesize::ByteSize;
use lifeleap::BigUint;
use num_traits::{ToPrimitive, Zero};

/// The number 1, in millionths.
const ONE: u32 = 1_000_000;
/// A longer range is refused, since it is probably a slip.
const MOST_VALUES: usize = 10_000;

/// What the values of a numeric knob measure.
#[derive(Clone, Copy)]
pub enum Quantity {
    Bytes,
    Count,
    /// A fraction of 1.
    Share,
}

impl Quantity {
    /// Returns what the values of `knob` measure, and the default step of its ranges. Returns `None` if the knob is not
    /// numeric.
    pub fn of(knob: &str) -> Option<(Self, &'static str)> {
        match knob {
            "max-memory" => Some((Self::Bytes, "x2")),
            "steps" | "batch" | "recent" | "leaf" => Some((Self::Count, "x2")),
            "threads" | "max-jump" => Some((Self::Count, "+1")),
            "table-load" => Some((Self::Share, "+0.1")),
            _ => None,
        }
    }

    /// Returns the amount that `text` spells, in millionths.
    fn parse(self, text: &str) -> Result<BigUint, String> {
        let refusal = || format!("{text:?} is not a value that a range of this knob can have");
        match self {
            Self::Bytes => {
                text.trim().parse::<ByteSize>().map(|size| BigUint::from(size.as_u64()) * ONE).map_err(|_| refusal())
            }
            Self::Count => steps(text).map(|count| count * ONE),
            Self::Share => {
                let share = text.trim().parse::<f64>().ok().and_then(|share| (share * f64::from(ONE)).round().to_u64());
                share.map(BigUint::from).ok_or_else(refusal)
            }
        }
    }

    /// Returns `amount` as an option would take it. A count is written as a power if the range's `start` is.
    fn spell(self, amount: &BigUint, start: &str) -> String {
        let (whole, bytes) = ((amount + ONE / 2) / ONE, (amount / ONE).to_u64().unwrap_or(u64::MAX));
        let units = [(1 << 30, "GiB"), (1e9 as u64, "GB"), (1 << 20, "MiB"), (1e6 as u64, "MB"), (1 << 10, "KiB")];
        let digits = whole.to_string();
        match self {
            Self::Share => (amount.to_f64().unwrap_or(f64::MAX) / f64::from(ONE)).to_string(),
            Self::Count if start.starts_with("2^") && whole.count_ones() == 1 => format!("2^{}", whole.bits() - 1),
            Self::Count if start.contains(['e', 'E', '^']) && digits.ends_with("000") => {
                let first = digits.trim_end_matches('0');
                format!("{first}e{}", digits.len() - first.len())
            }
            Self::Count => digits,
            Self::Bytes => {
                match units.into_iter().find(|&(unit, _)| bytes.is_multiple_of(unit) && bytes / unit < 1 << 12) {
                    Some((unit, name)) => format!("{}{name}", bytes / unit),
                    None => ByteSize(bytes).to_string().replace(' ', ""),
                }
            }
        }
    }

    /// Returns `text` with the logarithm of its amount, which places it on a plot's axis.
    pub fn value(self, text: &str) -> Result<KnobValue, String> {
        let amount = self.parse(text)?;
        let shift = amount.bits().saturating_sub(u64::BITS.into());
        let log2 = ((amount >> shift).to_f64().unwrap_or(0.0) / f64::from(ONE)).log2() + shift as f64;
        Ok(KnobValue { text: text.into(), log2: Some(log2) })
    }

    /// Returns the values of the range `start..rest`, with both ends. `rest` is the end, and perhaps a colon and a step
    /// to use in place of `usual_step`.
    pub fn range(self, start: &str, rest: &str, usual_step: &str) -> Result<Vec<String>, String> {
        let (start, (end, step)) = (start.trim(), rest.split_once(':').unwrap_or((rest, usual_step)));
        let (mut amount, last) = (self.parse(start)?, self.parse(end)?);
        let (factor, addend) = match step.trim().split_at_checked(1) {
            Some(("x" | "X", factor)) => (Self::Share.parse(factor)?, BigUint::ZERO),
            Some(("+", addend)) => (ONE.into(), self.parse(addend)?),
            _ => return Err("after the colon, give a factor such as x1.5, or a step such as +4".into()),
        };
        if amount > last || factor <= ONE.into() && addend.is_zero() {
            return Err("a range must go up".into());
        }
        let mut values = vec![start.to_owned()];
        for _ in 0..MOST_VALUES {
            amount = if amount.is_zero() && addend.is_zero() { ONE.into() } else { amount * &factor / ONE + &addend };
            values.push(if amount < last { self.spell(&amount, start) } else { end.trim().into() });
            if amount >= last {
                // Rounding may have made neighbouring values equal.
                values.dedup_by_key(|value| self.parse(value));
                return Ok(values);
            }
        }
        Err(format!("a range has at most {MOST_VALUES} values"))
    }
}

#[test]
fn ranges_are_spelt_as_their_ends_are() {
    let expand = |knob, range: &str| {
        let ((amount, step), (start, rest)) = (Quantity::of(knob).unwrap(), range.split_once("..").unwrap());
        amount.range(start, rest, step).map(|values| values.join(" "))
    };
    for (knob, range, values) in [
        ("max-memory", "256KiB..3MiB", "256KiB 512KiB 1MiB 2MiB 3MiB"),
        ("max-memory", "8MB..32MB", "8MB 16MB 32MB"),
        ("max-memory", "24MiB..36MiB:+4MiB", "24MiB 28MiB 32MiB 36MiB"),
        ("max-memory", "10MiB..16MiB:x1.26", "10MiB 12.6MiB 15.9MiB 16MiB"),
        ("max-memory", "9MiB..16MiB:x1.5", "9MiB 13.5MiB 16MiB"),
        ("steps", "2^99..2^103:x4", "2^99 2^101 2^103"),
        ("steps", "1e3..1e5:x10", "1e3 1e4 1e5"),
        ("recent", "0..4", "0 1 2 4"),
        ("batch", "1..3:x1.1", "1 2 3"),
        ("threads", "1..4", "1 2 3 4"),
        ("threads", "2..2", "2"),
        ("table-load", "0.1..0.4", "0.1 0.2 0.3 0.4"),
    ] {
        assert_eq!(expand(knob, range).as_deref(), Ok(values));
    }
    for wrong in ["4..1", "1..4:x1", "1..4:+0", "1..4:2", "1..", "1..4:", "1..1e9:+1", "1..4:x-2"] {
        assert!(expand("steps", wrong).is_err(), "{wrong}");
    }
}
