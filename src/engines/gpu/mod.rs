//! The GPU engine. Like the dense engine it steps every cell of a bitmap at every generation, but it does so in compute
//! shaders, through `wgpu`. It runs two-state rules and Generations. The CPU and its memory are called the *host*.
//!
//! # Stepping
//!
//! The rule's circuit is written into a shader. In one *dispatch* of that shader, each workgroup loads a *tile* of up
//! to 512 x 1024 cells into registers, takes it through up to 32 steps, and stores all but the halo that wrong cells
//! have crept into. The grid is padded with *ghost* cells, which on a torus a second dispatch fills from the opposite
//! edges. So a tile needs to know nothing of the edges, and a torus of any size is exact.
//!
//! # Getting the cells back
//!
//! Steps count only once their cells have been *downloaded* to the host, which the planner asks for about every 50 ms,
//! or less often if downloads are slow. So a device that is lost takes no finished generation with it, and readers see
//! an ordinary bitmap. Each download carries counts of the work that was done, and a device that has silently left out
//! some work is treated as lost.
//!
//! While the host copies and prints one generation, the GPU is already taking the steps that will probably be wanted
//! next. It keeps a copy of the last generation in case they are not.
//!
//! Each download also has a *summary*, which saves the cycle finder from reading the cells. It has a count and a hash
//! of each row, which suggest a cycle. It also says whether every cell equals the *mark*, a copy of an earlier
//! generation, which proves one. The host has to prove only a cycle that moves, or that outlasts the copy on the GPU.
//!
//! | file | job |
//! |---|---|
//! | `engine.rs` | [`Gpu`], which decides what to submit and when. Read it first |
//! | `layout.rs` | where the cells lie in the GPU's memory, and how they are cut into tiles |
//! | `step.wgsl` | the shader that steps a tile |
//! | `support.wgsl` | the shaders that pad, unpad, join the edges and summarise |
//! | `common.wgsl` | what all the shaders share |
//! | `shader.rs`, `program.rs` | complete `step.wgsl` for one rule and one shape of tile, and compile it |
//! | `tuning.rs` | times a few shapes of tile, and picks the fastest |
//! | `buffers.rs` | a grid's buffers on the GPU, and the commands that act on them |
//! | `work_counts.rs` | checks that the GPU did all that it was told to |
//! | `device.rs` | opens the GPU, and turns its failures into errors |

mod buffers;
mod device;
mod engine;
mod layout;
mod program;
mod shader;
#[cfg(test)]
mod tests;
mod tuning;
mod work_counts;

pub(crate) use device::{Device, Software};
pub(crate) use engine::{Gpu, LONGEST_LEAD, NextSteps};
pub(crate) use layout::Layout;
pub(crate) use program::{Program, Timing};
pub(crate) use shader::ShaderRule;
