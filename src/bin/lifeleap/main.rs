//! The `lifeleap` command. It uses the library only through its public interface.

mod boxes;
mod cli;
mod clusters;
mod experiment;
#[path = "../terminal/mod.rs"]
mod terminal;
mod text;
mod viewer;

fn main() -> std::process::ExitCode {
    cli::main()
}
