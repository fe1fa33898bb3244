//! Every grid as a tiling of the plane, and Golly's suffixes that name them.
//!
//! What lies beyond an edge is a copy of the grid, perhaps shifted, flipped or turned, or else a wall.
//!
//! ```text
//!   b b b      b b b      p p p      q p q      . _ .
//!   b b b       b b b     b b b      d b d      _ b _      b is the grid, and the others
//!   b b b        b b b    p p p      q p q      . _ .      are copies: `_` a quarter turn.
//!   torus     shifted     Klein      cross      sphere
//! ```

use super::area::{Area, Motion, Symmetry};
use super::topology::{Size, Topology};
use crate::base::error::{Error, Result, quoted};
use std::fmt;
use std::str::FromStr;

/// Where an endless side is taken to stop. No engine that steps gets so far.
const ENDLESS: i64 = 1 << 61;

/// A tube, a strip, a shifted torus, a Klein bottle, a cross-surface or a sphere. Parse a [`Topology`] to get one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Surface {
    /// 0 is endless.
    sides: [u64; 2],
    seams: Seams,
}

/// An `axis` is the one along which the shifted or twisted edges lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Seams {
    Walls,
    Straight,
    Shifted { axis: usize, by: i64 },
    Klein { axis: usize, is_shifted: bool },
    Cross,
    Sphere,
}

impl Topology {
    fn surface(self) -> Surface {
        match self {
            Self::Plane => Surface { sides: [0; 2], seams: Seams::Straight },
            Self::Torus(size) => Surface { sides: size.sides(), seams: Seams::Straight },
            Self::Bounded(size) => Surface { sides: size.sides(), seams: Seams::Walls },
            Self::Surface(surface) => surface,
        }
    }

    /// The width and the height, each unless it is endless.
    pub fn sides(&self) -> [Option<u64>; 2] {
        self.surface().sides.map(|side| (side > 0).then_some(side))
    }

    /// One of `plane`, `torus`, `bounded`, `tube`, `strip`, `shifted torus`, `klein bottle`, `cross-surface` and
    /// `sphere`.
    pub fn kind(&self) -> &'static str {
        match (self, self.surface().seams) {
            (Self::Plane, _) => "plane",
            (Self::Torus(_), _) => "torus",
            (Self::Bounded(_), _) => "bounded",
            (_, Seams::Straight) => "tube",
            (_, Seams::Walls) => "strip",
            (_, Seams::Shifted { .. }) => "shifted torus",
            (_, Seams::Klein { .. }) => "klein bottle",
            (_, Seams::Cross) => "cross-surface",
            (_, Seams::Sphere) => "sphere",
        }
    }

    /// What follows a rule's name in a file, such as `:K40*,20`. The plane has nothing there.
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

    pub(crate) fn has_walls(self) -> bool {
        self.surface().seams == Seams::Walls
    }

    /// Whether each copy of the grid lies straight beside the next.
    pub(crate) fn wraps_straight(self) -> bool {
        self != Self::Plane && self.surface().seams == Seams::Straight
    }

    /// Whether a cell that leaves it along an axis comes back shifted, flipped or turned.
    pub(crate) fn has_seam_across(self, axis: usize) -> bool {
        match self.surface().seams {
            Seams::Walls | Seams::Straight => false,
            Seams::Shifted { axis: along, .. } | Seams::Klein { axis: along, .. } => along != axis,
            Seams::Cross | Seams::Sphere => true,
        }
    }

    /// If its copies are only moved, and so it is the same everywhere: the axis along which they lie in bands, and how
    /// far back each band is shifted.
    pub(crate) fn bands(self) -> Option<(usize, i64)> {
        match self.surface().seams {
            Seams::Straight => Some((0, 0)),
            Seams::Shifted { axis, by } => Some((axis, by)),
            _ => None,
        }
    }

    /// Whether there is a way along which it is the same for ever.
    pub(crate) fn has_room_to_drift(self) -> bool {
        self.bands().is_some() || self.size().is_none()
    }

    /// The tiling stays a tiling only under a rule that has these.
    pub(crate) fn symmetries(self) -> Vec<Symmetry> {
        match self.surface().seams {
            Seams::Klein { axis, .. } => vec![Symmetry::mirror(axis)],
            Seams::Cross => vec![Symmetry::mirror(0), Symmetry::mirror(1)],
            Seams::Sphere => vec![Symmetry::QUARTER_TURN],
            _ => Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn area(self) -> Area {
        let [width, height] = self.surface().sides.map(|side| side as i64);
        let start = |side: i64| if side > 0 { -(side / 2) } else { -ENDLESS };
        let end = |side: i64| if side > 0 { side - side / 2 } else { ENDLESS };
        Area { start: [start(width), start(height)], end: [end(width), end(height)] }
    }

    /// Cuts an area of the tiling at the seams. Visits each piece but the walls, as the part of the grid that it shows
    /// and the motion that takes that there.
    #[inline]
    pub(crate) fn for_each_piece(self, area: Area, mut visit: impl FnMut(Area, Motion)) {
        let (Surface { sides, seams }, grid) = (self.surface(), self.area());
        let inside = area.intersection(grid);
        if inside == Some(area) || seams == Seams::Walls {
            return inside.into_iter().for_each(|inside| visit(inside, Motion::default()));
        }
        let copies = |axis: usize, offset: i64| {
            let copy = |at: i64| (at - offset - grid.start[axis]).checked_div_euclid(sides[axis] as i64).unwrap_or(0);
            copy(area.start[axis])..=copy(area.end[axis] - 1)
        };
        // The copies lie in bands along an axis, and each band may be shifted along itself.
        let along = if let Seams::Shifted { axis, .. } | Seams::Klein { axis, .. } = seams { axis } else { 0 };
        for band in copies(1 - along, 0) {
            let offset = match seams {
                Seams::Shifted { by, .. } => (-i128::from(band) * i128::from(by) % i128::from(sides[along])) as i64,
                // This is the way that Golly shifts. The diagrams in its manual show the other.
                Seams::Klein { is_shifted: true, .. } => -(band & 1),
                _ => 0,
            };
            for copy in copies(along, offset) {
                let (mut place, mut shift) = ([band; 2], [band * sides[1 - along] as i64; 2]);
                (place[along], shift[along]) = (copy, copy * sides[along] as i64 + offset);
                let motion = Motion::between(grid, grid.moved(shift), seams.symmetry_of(place));
                let piece = area.intersection(grid.moved(shift)).expect("the copy overlaps the area");
                visit(motion.inverse().of_area(piece), motion);
            }
        }
    }
}

impl Seams {
    /// How the copy in some column and row is turned.
    fn symmetry_of(self, place: [i64; 2]) -> Symmetry {
        let [odd_column, odd_row] = place.map(|at| at & 1 == 1);
        match self {
            Self::Klein { axis, .. } if place[1 - axis] & 1 == 1 => Symmetry::mirror(axis),
            Self::Cross => Symmetry { swaps: false, reverses: [odd_row, odd_column] },
            Self::Sphere => Symmetry { swaps: odd_column != odd_row, reverses: [odd_column, odd_row] },
            _ => Symmetry::NONE,
        }
    }
}

/// One side of a suffix: a length, perhaps `*` for a twist, and perhaps a shift.
fn parse_side(text: &str) -> Option<(u64, bool, i64)> {
    let (length, rest) = text.split_at(text.find(['*', '+', '-']).unwrap_or(text.len()));
    let shift = rest.strip_prefix('*').unwrap_or(rest);
    let shift = if shift.is_empty() { 0 } else { shift.parse().ok().filter(|_| shift.starts_with(['+', '-']))? };
    Some((length.parse().ok()?, rest.starts_with('*'), shift))
}

/// The error is the cause.
pub(super) fn parse_suffix(suffix: &str) -> Result<Topology, String> {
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

/// Reads Golly's suffix, with or without its colon: `T30,20`, `T0,20`, `T30+5,20`, `P30,20`, `K30*,20`, `C30,20`, `S30`.
impl FromStr for Topology {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse_suffix(text.trim().trim_start_matches(':'))
            .map_err(|cause| Error::malformed(format!("grid {}: {cause}", quoted(text))))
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
