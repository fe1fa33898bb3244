//! The letters of isotropic hexagonal rules, as in `B2o/S2m34H`.
//!
//! Two, three or four of six neighbours can each be arranged in three ways, which are named ortho, meta and para as on
//! a benzene ring. Going round the ring:
//!
//! ```text
//!   2o  o o . . . .      2m  o . o . . .      2p  o . . o . .
//!   3o  o o o . . .      3m  o o . o . .      3p  o . o . o .
//! ```

/// The weights of the neighbours, clockwise from the north.
const RING: [usize; 6] = [128, 8, 1, 2, 32, 256];

/// Returns the letters for `count` live neighbours.
pub(super) fn letters(count: u32) -> &'static str {
    if (2..=4).contains(&count) { "omp" } else { "" }
}

/// Returns the letter of the arrangement `cells`, if it has one. With four neighbours it is that of the two dead ones.
pub(super) fn letter_of(cells: usize) -> Option<char> {
    let ring = RING.map(|weight| cells & weight != 0);
    let count = ring.iter().filter(|&&is_alive| is_alive).count();
    let is_chosen = |place: usize| ring[place % 6] == (count < 4);
    let pairs = |apart: usize| (0..6).filter(|&place| is_chosen(place) && is_chosen(place + apart)).count();
    match (count, pairs(1)) {
        (2 | 4, 1) | (3, 2) => Some('o'),
        (3, 1) => Some('m'),
        (2 | 4, _) if pairs(2) == 1 => Some('m'),
        (2..=4, _) => Some('p'),
        _ => None,
    }
}
