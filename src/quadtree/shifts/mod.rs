//! Finding out whether one pattern is another in a different place, and by what shift (dx, dy).
//!
//! This is how a spaceship is recognised. On the plane it is easy, since the shift must take one bounding box to the
//! other. On a torus there is no bounding box, and the shift must be searched for. Read `likeness.rs` first.
//!
//! | file | what it holds |
//! |---|---|
//! | `likeness.rs` | a key that ignores position, and the search for a shift on any grid |
//! | `fingerprint.rs` | a hash of the cells from which a move can be divided out |
//! | `wrap.rs` | moving cells round the joined edges of a grid |
//! | `landmarks.rs` | the search that is used when too many shifts look possible |
//! | `lattice.rs` | the shifts that leave a pattern as it is |

mod fingerprint;
mod landmarks;
mod lattice;
mod likeness;
mod wrap;

pub(crate) use fingerprint::Fingerprint;
