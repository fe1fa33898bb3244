//! The kernel applies a rule to many cells at once. It is the only SIMD code that knows about rules, and every engine
//! gets its new cells from it. You do not need to read it to understand Hashlife, which under Life asks it just one
//! thing: what the centre of a 64 x 64 block is after 16 steps ([`Kernel::step_block`]).
//!
//! # How it works
//!
//! The technique is *bit slicing*. A cell is one bit, so a 512-bit vector holds 512 cells. If nine vectors hold the
//! nine neighbours of those cells, a few dozen logic instructions compute the next generation of them all.
//!
//! ```text
//!   rule --> circuit of logic gates --> loop around the circuit <-- cells, laid out for one engine
//!            circuit/                   rule_loop.rs, jit/          block.rs, tile.rs, woven.rs, ...
//! ```
//!
//! On x86-64 the loop is generated as AVX2 or AVX-512 machine code when the rule is first stepped, which takes under a
//! millisecond. On other processors, and where the system forbids new code, Life has a loop written in Rust and other
//! circuits are interpreted.
//!
//! The kernel steps *stored* cells, which are those that differ from the background, so empty space is all zeros under
//! every rule. If the background flips each generation (the rule *strobes*), there is one circuit for even generations
//! and one for odd. That is why functions take `odd`, which says whether they start from an odd generation.
//!
//! | automaton | its cells are | it is stepped by |
//! |---|---|---|
//! | two states, on 3 x 3 cells | one bitmap | a circuit |
//! | Generations, History, WireWorld | a *layer* (a bitmap) for each bit of the state | a circuit and a few gates |
//! | species | a layer for each species | bit-sliced counts of neighbours |
//! | a table or a tree, Super, von Neumann's rules | bytes | a decision diagram, multiplied out into a few tables |
//! | a long range | bytes | running sums |
//!
//! An automaton in the first three rows is said to *be a circuit*, and has a [`Kernel`]. A [`states::Stepper`] steps
//! any automaton.
//!
//! # The files
//!
//! Read `vector.rs`, `scan.rs` and `portable.rs` first, and then `block.rs`.
//!
//! | file | job |
//! |---|---|
//! | `vector.rs`, `x86.rs`, `dispatch.rs` | the [`Vector`] trait, its instruction sets, and the choice between them |
//! | `circuit/` | turns a rule into logic gates |
//! | `scan.rs` | tells a rule's loop where the cells are |
//! | `rule_loop.rs` | the loop, as generated code (`jit/`) or as Rust (`portable.rs`) |
//! | `compiled.rs` | [`Kernel`], which holds one automaton's circuits and loops |
//! | `layered/` | what Generations, History, WireWorld and species add to a circuit |
//! | `states/` | `Stepper`, and the automata whose cells are bytes |
//! | `leaf.rs`, `block.rs` | Hashlife's leaf, and its base case |
//! | `plain.rs`, `woven.rs` | the dense engine's two layouts |
//! | `tile.rs`, `island.rs` | the layouts of the tile engine and of the islands engine |
//! | `wgsl.rs` | writes a circuit in the language of the GPU's shaders |
//! | `counts.rs`, `text.rs`, `transpose.rs` | count, hash, parse, print and transpose bitmaps |
//!
//! # Writing SIMD code
//!
//! Each loop is written once, as a [`SimdTask`] that is generic over [`Vector`]. Every function and closure between
//! `Isa::run` and the vector operations must be `#[inline(always)]`, since only code that is inlined there is compiled
//! for the chosen instruction set. `unsafe` is confined to `dispatch.rs`, `x86.rs`, `jit/mod.rs` and the casts in
//! `vector.rs`.
//!
//! A new family of rules is stepped either on layers, in `layered/`, or on bytes, in `states/`. It must also estimate
//! what a step costs, for the planner. The engines need nothing more.

mod block;
mod circuit;
mod compiled;
pub(crate) mod counts;
mod dispatch;
pub(crate) mod island;
#[cfg(target_arch = "x86_64")]
mod jit;
mod layered;
mod leaf;
mod plain;
mod portable;
mod rule_loop;
mod scan;
pub(crate) mod states;
pub(crate) mod text;
pub(crate) mod tile;
pub(crate) mod transpose;
mod vector;
#[cfg(feature = "gpu")]
pub(crate) mod wgsl;
pub(crate) mod woven;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use compiled::Kernel;
pub(crate) use leaf::{LeafBitmap, SQUARE_SIDE};
pub(crate) use plain::PlainStepper;
pub(crate) use rule_loop::RuleLoop;
pub(crate) use vector::{LANES, Lanes, SimdTask, Vector};
