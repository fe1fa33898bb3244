//! The shifts that leave a pattern as it is. Every sum of such shifts is one too, so they form a lattice.

use crate::model::rect::{Rect, Shift};
use crate::model::topology::Topology;
use crate::quadtree::ops::Axis;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;

/// A lattice of shifts. Its points lie in lines that run `along` one axis.
///
/// ```text
///   o-------o       o       `spacing` along a line,
///      |                    `gap` from one line to the next,
///   ---o       o       o    and each line starts `offset` farther along.
/// ```
pub(super) struct Lattice {
    along: Axis,
    spacing: BigInt,
    gap: BigInt,
    offset: BigInt,
}

impl Lattice {
    /// Returns the shifts that go round a grid a whole number of times. Its edges must be joined without any flip or
    /// turn. An endless side is taken to be `endless` cells long.
    pub fn of_grid(topology: Topology, endless: &BigInt) -> Self {
        let (along, by) = topology.translation_bands().expect("its copies are only moved");
        let side = |axis: Axis| topology.sides()[axis].map_or_else(|| endless.clone(), BigInt::from);
        Self { along, spacing: side(along), gap: side(1 - along), offset: (-by).into() }
    }

    /// Adds one more shift to the lattice, and with it all the sums that it makes.
    pub fn add(&mut self, shift: &Shift) {
        let (along, across) = (&shift[self.along], &shift[1 - self.along]);
        let lines = self.gap.extended_gcd(across);
        let within_line = (across * &self.offset - &self.gap * along) / &lines.gcd;
        self.spacing = self.spacing.gcd(&within_line);
        self.offset = (lines.x * &self.offset + lines.y * along).mod_floor(&self.spacing);
        self.gap = lines.gcd;
    }

    /// Returns a rectangle that starts at `corner`, and whose copies at the lattice's points cover every cell once.
    pub fn tile_at(&self, corner: Shift) -> Rect {
        let end = sum(&corner, 1, &self.shift(&self.spacing, &self.gap));
        Rect::between(corner, end)
    }

    /// Returns the shortest shift that differs from `shift` by a point of the lattice, where length is |dx| + |dy|.
    /// Among shifts of equal length it prefers the least |dx|, then east to west, and then south to north.
    pub fn shortest(&self, shift: &Shift) -> Shift {
        let [short, long] = self.reduced_basis();
        // The candidates lie on lines along `short`. With this basis, the best is on one of the four nearest to (0, 0).
        let nearest = cross(shift, &short).div_floor(&cross(&short, &long));
        let mut candidates = Vec::new();
        for line in -1..=2 {
            let start = sum(shift, &nearest + line, &long);
            // Along a line, the length is least just before or just after it crosses an axis.
            for axis in (0..2).filter(|&axis| short[axis] != BigInt::ZERO) {
                let crossing = (-&start[axis]).div_floor(&short[axis]);
                candidates.extend([0, 1].map(|more| sum(&start, &crossing + more, &short)));
            }
        }
        let rank = |[dx, dy]: &Shift| (dx.abs() + dy.abs(), dx.abs(), dx.is_negative(), dy.is_negative());
        candidates.into_iter().min_by_key(rank).expect("a basis has no zero")
    }

    /// Returns the two shortest shifts that span the lattice, which Lagrange's reduction finds.
    fn reduced_basis(&self) -> [Shift; 2] {
        let [mut short, mut long] = [self.shift(&self.spacing, &BigInt::ZERO), self.shift(&self.offset, &self.gap)];
        loop {
            let square = dot(&short, &short);
            let times = (dot(&short, &long) * 2u32 + &square).div_floor(&(&square * 2u32));
            long = sum(&long, -times, &short);
            if dot(&long, &long) >= square {
                return [short, long];
            }
            std::mem::swap(&mut short, &mut long);
        }
    }

    fn shift(&self, along: &BigInt, across: &BigInt) -> Shift {
        [0, 1].map(|axis| if axis == self.along { along } else { across }.clone())
    }
}

/// Returns `start + times * step`.
fn sum(start: &Shift, times: impl Into<BigInt>, step: &Shift) -> Shift {
    let times = times.into();
    [0, 1].map(|axis| &start[axis] + &times * &step[axis])
}

fn dot(a: &Shift, b: &Shift) -> BigInt {
    &a[0] * &b[0] + &a[1] * &b[1]
}

fn cross(a: &Shift, b: &Shift) -> BigInt {
    &a[0] * &b[1] - &a[1] * &b[0]
}
