//! Hensel notation, in which letters after a count say how the live neighbours are arranged, as in `B2-a/S12`.
//!
//! Arrangements that are rotations or reflections of each other share a letter. For example, with two neighbours:
//!
//! ```text
//!   . o o     . . o     . o .     . o .     . o .     . . o
//!   . . .     . . .     . . o     . . .     . . .     . . .
//!   . . .     . . o     . . .     . o .     . . o     o . .
//!    2a        2c        2e        2i        2k        2n
//! ```

use super::CENTRE;

const NW: usize = 256;
const N: usize = 128;
const NE: usize = 64;
const W: usize = 32;
const E: usize = 8;
const SW: usize = 4;
const S: usize = 2;
const SE: usize = 1;
const ALL: usize = NW | N | NE | W | E | SW | S | SE;

/// For 0 to 4 neighbours, each letter with one of its arrangements. With 5 to 7 neighbours, the letter is that of the
/// arrangement of the dead ones.
#[rustfmt::skip]
const ARRANGEMENTS: [&[(char, usize)]; 5] = [
    &[],
    &[('c', NE), ('e', N)],
    &[('a', N | NE), ('c', NE | SE), ('e', N | E), ('i', N | S), ('k', N | SE), ('n', NE | SW)],
    &[
        ('a', N | NE | E), ('c', NE | SE | SW), ('e', N | E | S), ('i', NW | N | NE), ('j', N | NE | W),
        ('k', N | E | SW), ('n', N | NE | SE), ('q', N | NE | SW), ('r', N | NE | S), ('y', N | SE | SW),
    ],
    &[
        ('a', N | NE | E | SE), ('c', NE | SE | SW | NW), ('e', N | E | S | W), ('i', N | NE | SE | S),
        ('j', N | NE | S | W), ('k', N | NE | SE | W), ('n', N | NE | SE | NW), ('q', N | NE | E | SW),
        ('r', N | NE | E | S), ('t', N | NE | S | NW), ('w', N | NE | SW | W), ('y', N | NE | SE | SW),
        ('z', N | NE | S | SW),
    ],
];

/// Returns the letters for `count` neighbours in alphabetical order, each with one of its arrangements.
pub(super) fn letters(count: u32) -> impl Iterator<Item = (char, usize)> {
    let flipped = if count > 4 { ALL } else { 0 };
    ARRANGEMENTS[count.min(8 - count) as usize].iter().map(move |&(letter, cells)| (letter, cells ^ flipped))
}

/// Returns the letter of the arrangement `cells`, or `None` if it has 0 or 8 live neighbours.
pub(super) fn letter_of(cells: usize) -> Option<char> {
    let neighbours = cells & !CENTRE;
    let is_image = |arrangement| images(arrangement).any(|image| image == neighbours);
    letters(neighbours.count_ones()).find(|&(_, arrangement)| is_image(arrangement)).map(|(letter, _)| letter)
}

/// Returns the eight rotations and reflections of the neighbours in `cells`.
fn images(cells: usize) -> impl Iterator<Item = usize> {
    const RING: [usize; 8] = [N, NE, E, SE, S, SW, W, NW];
    (0..8).map(move |symmetry| {
        let moved = |place: usize| (if symmetry % 2 == 0 { place } else { 8 - place } + symmetry / 2 * 2) % 8;
        (0..8).filter(|&place| cells & RING[place] != 0).map(|place| RING[moved(place)]).sum()
    })
}

#[test]
fn every_arrangement_has_a_letter_and_every_letter_is_different() {
    for cells in (1..ALL).filter(|cells| cells & CENTRE == 0) {
        assert!(letter_of(cells).is_some(), "{cells:09b}");
    }
    for (letter, cells) in (0..=8).flat_map(letters) {
        assert_eq!(letter_of(cells), Some(letter));
    }
}
