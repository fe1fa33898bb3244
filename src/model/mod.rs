//! Plain values that describe a simulation: its rule, its space, its schedule and its settings.
//!
//! Nothing here steps a cell. These types are the vocabulary that the engines, the file formats and the public
//! interface share. Start with [`rule`], which is Life and its closest relatives, and then [`automaton`], which is
//! every rule and has the recipe for adding a family of them.
//!
//! Everywhere, x grows eastwards and y southwards, and *reading order* is row by row from the north-west corner.
//!
//! | rules | job |
//! |---|---|
//! | [`rule`] | two-state rules on 3 x 3 cells |
//! | [`automaton`] | any rule, and a rule together with its grid |
//! | [`states`] | how cells with more than two states are split into layers of bits |
//! | [`table`] | rules that are any function of 3 x 3 cells, such as those of `.rule` files |
//! | [`range`] | rules that count a wide neighbourhood |
//! | [`species`] | multi-species worlds |
//!
//! | space | job |
//! |---|---|
//! | [`topology`] | the plane, the torus and the other grids |
//! | [`surface`] | any grid as a tiling of the plane |
//! | [`rect`], [`rect64`] | rectangles with coordinates of any size, and with 64-bit ones |
//! | [`symmetry`], [`transform`] | the eight rotations and reflections, and their public names |
//!
//! | cells | job |
//! |---|---|
//! | [`bitmap`] | bitmaps |
//! | [`soup`] | repeatable random cells |
//! | [`signature`] | signatures by which a pattern is recognised when it recurs |
//!
//! | runs | job |
//! |---|---|
//! | [`schedule`] | the steps at which the cells are read |
//! | [`number`] | parsing and factoring large numbers, and their limits |
//! | [`settings`], [`isa`] | how a run uses the machine; no setting changes a result |
//! | [`knobs`], [`names`] | the settings by the names that users type, and the error for an unknown name |
//! | [`stats`] | what a run cost |

pub(crate) mod automaton;
pub(crate) mod bitmap;
pub(crate) mod isa;
pub(crate) mod knobs;
pub(crate) mod names;
pub(crate) mod number;
pub(crate) mod range;
pub(crate) mod rect;
pub(crate) mod rect64;
pub(crate) mod rule;
pub(crate) mod schedule;
pub(crate) mod settings;
pub(crate) mod signature;
pub(crate) mod soup;
pub(crate) mod species;
pub(crate) mod states;
pub mod stats;
pub(crate) mod surface;
pub(crate) mod symmetry;
pub(crate) mod table;
pub(crate) mod topology;
pub(crate) mod transform;
