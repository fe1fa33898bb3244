//! The `lifeleap` command. It uses the library only through its public interface, so it also serves as a long example
//! of that interface. Start with `cli/mod.rs`.
//!
//! Each entry in this table uses only those below it.
//!
//! | in | job |
//! |---|---|
//! | `cli/` | parses the arguments, and carries out each command |
//! | `viewer/` | the terminal viewer and editor behind `lifeleap view` |
//! | `experiment/` | measures runs for `--stats` and `lifeleap sweep`, and makes their tables and plots |
//! | `clusters` | finds the groups of cells that belong together, such as a pattern's core |
//! | `rectangles` | the arithmetic of cells and rectangles |
//! | `text` | makes users' text safe to show |
//! | `../terminal/` | the terminal's screen and input, which the `snake` command uses too |

mod cli;
mod clusters;
mod experiment;
mod rectangles;
#[path = "../terminal/mod.rs"]
mod terminal;
mod text;
mod viewer;

fn main() -> std::process::ExitCode {
    cli::main()
}
