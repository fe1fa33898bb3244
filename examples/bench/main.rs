//! Times lifeleap beside plain simulators, and beside whichever other Life programs are installed.
//! `docs/performance.md` has the results. Name some parts to run only those.
//!
//! ```sh
//! ./build.sh && cargo run --release --example bench \
//!     [contest] [plane] [series] [rules] [planner] [patterns] [states] [species] [soups] [python] [gpu]
//! ```

mod contest;
mod gpu;
mod patterns;
mod planner;
mod rules;
mod soups;
mod species;
mod timing;

use std::process::{Command, ExitCode};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Part = fn() -> Outcome;

const PARTS: [(&str, Part); 11] = [
    ("contest", contest::tori),
    ("plane", contest::planes),
    ("series", contest::series),
    ("rules", rules::run),
    ("planner", planner::run),
    ("patterns", patterns::run),
    ("states", patterns::states),
    ("species", species::run),
    ("soups", soups::run),
    ("python", python),
    ("gpu", gpu::run),
];

/// Times Python loops over small patterns, under lifeleap and under lifelib.
fn python() -> Outcome {
    if !timing::is_installed("python3", &["-c", "import lifeleap, lifelib"]) {
        println!("The loops in Python need `pip install ./src/python python-lifelib`.");
        return Ok(());
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/bench/small_patterns.py");
    if Command::new("python3").arg(script).status()?.success() { Ok(()) } else { Err("the loops failed".into()) }
}

fn main() -> ExitCode {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    if let Some(unknown) = wanted.iter().find(|word| PARTS.iter().all(|(name, _)| name != word)) {
        eprintln!("there is no part {unknown:?}; the parts are {}", PARTS.map(|(name, _)| name).join(", "));
        return ExitCode::from(2);
    }
    let mut chosen = PARTS.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name));
    let Err(error) = chosen.try_for_each(|(_, part)| part()) else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::FAILURE
}
