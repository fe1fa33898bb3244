//! Every rule that lifeleap can run, behind the one type [`Automaton`].
//!
//! An automaton belongs to a [`Family`], which holds its definition. Most of the crate never looks at the family. It
//! asks the automaton for its number of states, its range, its background and so on. Read `family.rs` first, and then
//! `system.rs`, which explains the *stored* cells that every engine holds.
//!
//! | file | job |
//! |---|---|
//! | [`family`] | [`Automaton`] and [`Family`] |
//! | [`system`] | [`System`], an automaton on a grid; literal, stored and shown cells |
//! | [`notation`] | parsing and displaying automata |
//! | [`mod@built_in`] | the automata that are known by name |
//! | [`colours`] | the colour of each state |
//!
//! # How each family is stepped
//!
//! Between jumps, the cells of every family are held as [layers of bits](super::states). `kernel/` steps them in one of
//! two forms: as a *circuit* of logic gates over those bits, or with a byte for each cell.
//!
//! | family | form | method |
//! |---|---|---|
//! | two states on 3 x 3 cells | bits | one circuit |
//! | Generations, History, WireWorld | bits | a two-state circuit on the cells that count, and a few more gates |
//! | species | bits | each species' neighbours are added up in binary |
//! | a table or a tree, Super, von Neumann's rules | bytes | a decision diagram |
//! | a long range | bytes | running sums |
//!
//! Hashlife and the tile engine run both forms, although Hashlife stops at a range of 16. The dense engine runs only
//! circuits, the GPU only two-state rules and Generations, and StreamLife only two-state rules on 3 x 3 cells.
//!
//! # Adding a rule family
//!
//! There are two short cuts, which need no change outside `model/`.
//!
//! - **A new notation for two states on 3 x 3 cells** is a branch of
//!   [`parse_with_neighbourhood`](super::rule::notation::parse_with_neighbourhood) that calls
//!   [`Rule::from_fn`](super::rule::Rule::from_fn). The rule then runs on every engine, and displays in one of the
//!   existing notations.
//! - **Any other function of 3 x 3 cells** is a table. Copy `model/table/wireworld.rs`, which builds one from a
//!   function, and give it a name in [`built_in()`]. If the name has parameters, parse them in [`parse_notation`]
//!   instead, as Super does. The table's name is what files record, so it must parse back to the same rule.
//!
//! Anything else is a new family.
//!
//! 1. Add a variant to [`Family`], and run `cargo check`. The compiler lists the questions that the family must answer:
//!    its equivalent two-state rule (usually none), states, range, marks, background, whether it fills empty space,
//!    symmetries, colours and notation.
//! 2. Add its parser to the list in [`parse_notation`]. The compiler does not ask for this. RLE and macrocell files
//!    record the notation from step 1, so the parser must accept it.
//! 3. Teach `kernel/` to step it, and to estimate the time and the scratch memory that a step takes. There are two
//!    ways. A circuit on layers of bits, which may look up to three cells away, is selected in
//!    `kernel/layered/rule.rs`. A rule on bytes is a variant of `ByteRule` in `kernel/states/stepper.rs`, which selects
//!    it, prices it and steps it. The compiler does not ask for either, and a family that has neither panics when it is
//!    first stepped. The engines and pictures need nothing more, and nor do the RLE and macrocell formats. The other
//!    formats refuse the family, unless `check_two_states` in `format/` allows it.
//! 4. In `tests/suite/automata/`, write a function that returns a random rule of the family with its plain definition,
//!    and add it to `each_family!`. The suite then checks the engines against that definition, on every kind of grid.
//! 5. Add a row to the table in `docs/rules.md`.

mod built_in;
mod colours;
mod family;
mod notation;
mod system;

pub(crate) use built_in::built_in;
pub use family::Automaton;
pub(crate) use family::Family;
pub(crate) use notation::{ParsedRule, SPECIES_RULE, parse_notation};
pub(crate) use system::{ShownCells, System};
