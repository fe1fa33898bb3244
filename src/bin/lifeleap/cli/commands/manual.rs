//! `lifeleap completions` and `lifeleap man`: help for the shell and for `man`, made from the parser itself.

use crate::cli::support::streams::print;
use anyhow::{Context, Result};
use clap::Command;
use std::path::PathBuf;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeleap completions bash > ~/.local/share/bash-completion/completions/lifeleap")]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  lifeleap man | man -l -\n  lifeleap man --directory ~/.local/share/man/man1")]
pub struct Man {
    /// Write all the pages in this directory
    #[arg(long, value_name = "DIR")]
    directory: Option<PathBuf>,
}

/// Prints the completion script for `parser`, which is the whole program's.
pub fn completions(&Completions { shell }: &Completions, mut parser: Command) -> Result<()> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut parser, "lifeleap", &mut script);
    print(|out| Ok(out.write_all(&script)?))
}

/// Prints or writes the man pages for `parser`, which is the whole program's.
pub fn man(Man { directory }: &Man, parser: Command) -> Result<()> {
    let Some(directory) = directory else { return print(|out| Ok(clap_mangen::Man::new(parser).render(out)?)) };
    let written = std::fs::create_dir_all(directory).and_then(|()| clap_mangen::generate_to(parser, directory));
    written.with_context(|| format!("cannot write in {}", directory.display()))
}
