//! Golly's suffixes for grids, such as `:T30,20`. `docs/rules.md` lists them.

use super::{Size, Topology};
use crate::base::error::{Error, Result, quoted};
use crate::model::surface::{Seams, Surface};
use std::fmt;
use std::str::FromStr;

/// Parses one side of a suffix, such as `40*+1`. Returns its length, whether it has a `*` for a twist, and its shift.
fn parse_side(text: &str) -> Option<(u64, bool, i64)> {
    let (length, rest) = text.split_at(text.find(['*', '+', '-']).unwrap_or(text.len()));
    let shift = rest.strip_prefix('*').unwrap_or(rest);
    let shift = if shift.is_empty() { 0 } else { shift.parse().ok().filter(|_| shift.starts_with(['+', '-']))? };
    Some((length.parse().ok()?, rest.starts_with('*'), shift))
}

/// Parses a grid's suffix without its colon. An error is only the cause, for the caller to put in a message.
pub(in crate::model) fn parse_suffix(suffix: &str) -> Result<Topology, String> {
    let malformed = "the grid should be like :T30,20 (torus), :P30,20 (bounded plane), :K30*,20 (Klein bottle), \
                     :C30,20 (cross-surface) or :S30 (sphere)";
    let (kind, rest) = suffix.split_at_checked(1).ok_or(malformed)?;
    let (first, second) = rest.split_once(',').map_or((rest, None), |(first, second)| (first, Some(second)));
    let (width, twisted_across, shift_across) = parse_side(first).ok_or(malformed)?;
    let (height, twisted_down, shift_down) = second.map_or(Some((width, false, 0)), parse_side).ok_or(malformed)?;
    let (sides, shifts, kind) = ([width, height], [shift_across, shift_down], kind.to_ascii_uppercase());
    let size = Size::new(width.max(1), height.max(1)).map_err(|error| error.to_string())?;
    let (is_finite, shifted) = (width > 0 && height > 0, shifts.iter().position(|&shift| shift != 0));
    let seams = match (&*kind, shifted) {
        (kind, _) if !"TPKCS".contains(kind) => Err(malformed),
        ("K", _) if twisted_across && twisted_down => Err("a Klein bottle has one pair of twisted edges; :C has two"),
        (kind, _) if kind != "K" && (twisted_across || twisted_down) => Err("only a Klein bottle, :K, takes a *"),
        _ if shift_across != 0 && shift_down != 0 => Err("only one pair of edges can be shifted"),
        ("P", None) => Ok(Seams::Walls),
        ("T", None) => Ok(Seams::Straight),
        _ if !is_finite => Err("only a torus with no shift or a bounded plane can have an endless side"),
        ("T", Some(axis)) => Ok(match shifts[axis] % sides[axis] as i64 {
            0 => Seams::Straight,
            by => Seams::Shifted { axis, by },
        }),
        ("K", _) => match usize::from(!twisted_across) {
            axis if shifts[1 - axis] != 0 => Err("a Klein bottle can be shifted only along its twisted edges"),
            // As in Golly, every shift is by one cell, and an edge of odd length has none.
            axis => {
                Ok(Seams::Klein { axis, is_shifted: sides[axis] % 2 == 0 && shifts[axis] % sides[axis] as i64 != 0 })
            }
        },
        (_, Some(_)) => Err("only a torus or a Klein bottle can be shifted"),
        ("C", _) => Ok(Seams::Cross),
        _ if width != height => Err("a sphere's sides must be equal"),
        _ => Ok(Seams::Sphere),
    }?;
    Ok(match seams {
        _ if sides == [0; 2] => Topology::Plane,
        Seams::Straight if is_finite => Topology::Torus(size),
        Seams::Walls if is_finite => Topology::Bounded(size),
        _ => Topology::Surface(Surface { sides, seams }),
    })
}

/// Parses Golly's suffix for a grid, with or without its colon: `T30,20`, `T0,20`, `T30+5,20`, `P30,20`, `K30*,20`,
/// `C30,20` or `S30`.
impl FromStr for Topology {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse_suffix(text.trim().trim_start_matches(':'))
            .map_err(|cause| Error::malformed(format!("grid {}: {cause}", quoted(text))))
    }
}

impl Topology {
    /// Returns the suffix that follows a rule's name in a file, such as `:K40*,20`. For the plane it is empty.
    pub fn suffix(&self) -> String {
        let Surface { sides, seams } = self.surface();
        let [width, height] = [0, 1].map(|at| match seams {
            Seams::Shifted { axis, by } if axis == at => format!("{}{by:+}", sides[at]),
            Seams::Klein { axis, is_shifted } if axis == at => {
                format!("{}*{}", sides[at], ["", "+1"][is_shifted as usize])
            }
            _ => sides[at].to_string(),
        });
        match seams {
            _ if *self == Self::Plane => String::new(),
            Seams::Walls => format!(":P{width},{height}"),
            Seams::Straight | Seams::Shifted { .. } => format!(":T{width},{height}"),
            Seams::Klein { .. } => format!(":K{width},{height}"),
            Seams::Cross => format!(":C{width},{height}"),
            Seams::Sphere => format!(":S{width}"),
        }
    }
}

impl fmt::Display for Topology {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Plane => write!(formatter, "plane"),
            Self::Surface(_) => write!(formatter, "{} {}", self.kind(), &self.suffix()[1..]),
            Self::Torus(size) | Self::Bounded(size) => {
                write!(formatter, "{} {}x{}", self.kind(), size.width(), size.height())
            }
        }
    }
}
