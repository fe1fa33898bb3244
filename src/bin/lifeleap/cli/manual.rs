//! `lifeleap completions` and `lifeleap man`: help for the shell and for `man`, made from the parser itself.

use super::output::print;
use anyhow::{Context, Result};
use clap::CommandFactory;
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

pub fn completions(&Completions { shell }: &Completions) -> Result<()> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut super::Arguments::command(), "lifeleap", &mut script);
    print(|out| Ok(out.write_all(&script)?))
}

pub fn man(Man { directory }: &Man) -> Result<()> {
    let command = super::Arguments::command();
    let Some(directory) = directory else { return print(|out| Ok(clap_mangen::Man::new(command).render(out)?)) };
    let written = std::fs::create_dir_all(directory).and_then(|()| clap_mangen::generate_to(command, directory));
    written.with_context(|| format!("cannot write in {}", directory.display()))
}
