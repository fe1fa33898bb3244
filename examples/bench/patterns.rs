//! Times patterns from Golly's collection, beside bgolly, lifelib and gol_engines, each of which runs on one thread.
//!
//! Set `GOLLY_PATTERNS` to Golly's `Patterns` folder, unless that is where Debian puts it.

use crate::Outcome;
use crate::timing::{Timing, is_installed, lifeleap, time_best};
use lifeleap::{Pattern, Settings};
use std::path::PathBuf;
use std::process::Command;

/// Life patterns, each with the power of 2 by which it is advanced.
const PATTERNS: [(&str, u32); 11] = [
    ("broken-lines.mc", 22),
    ("demonoid-c512-hashlife-friendly.mc.gz", 21),
    ("gotts-dots.mc", 37),
    ("hexadecimal.mc.gz", 18),
    ("jagged2.mc", 20),
    ("metacatacryst.mc", 31),
    ("metapixel-parity64.mc.gz", 22),
    ("nick-gotts-1.mc", 21),
    ("puzzle.mc", 25),
    ("triple-Snark-wick-extruder.rle.gz", 14),
    ("unlimited-novelty.mc", 17),
];
/// Patterns of other rules, each with Golly's algorithm for it and the power of 2 by which it is advanced.
const WITH_MORE_STATES: [(&str, &str, u32); 12] = [
    ("WireWorld/primes.mc", "RuleLoader", 21),
    ("Loops/SDSR-Loop.rle", "RuleLoader", 13),
    ("Self-Rep/Devore/Devore-rep.rle", "RuleLoader", 24),
    ("Turmites/Highway2074575.rle", "RuleLoader", 20),
    ("Other-Rules/HPP-demo.rle", "RuleLoader", 8),
    ("Self-Rep/JvN/N-compressed-replicator.rle", "JvN", 23),
    ("Generations/Sawfish.rle", "Generations", 12),
    ("Generations/Fireworks.mcl", "Generations", 10),
    ("Generations/Lava.mcl", "Generations", 11),
    ("Larger-than-Life/GunCollection.rle", "Larger than Life", 12),
    ("Larger-than-Life/R100-alien-bug.rle", "Larger than Life", 12),
    ("Larger-than-Life/BugCollection.rle", "Larger than Life", 12),
];
const LIFELIB: &str = "import sys, lifelib
print(lifelib.load_rules('b3s23').lifetree(n_layers=1, memory=4000).load(sys.argv[1])[int(sys.argv[2])].population)";
/// The options for gol_engines. It allocates its whole table at the start, so it is given a small one.
const GOL_ENGINES: [&str; 2] = ["--engine=hashlife-st", "--mem-limit-gib=1"];
/// lifelib compiles a rule when it is first used, so this script is run before any timing.
const PREPARE_LIFELIB: &str = "import lifelib; lifelib.load_rules('b3s23')";

/// Returns the text of a `timing` for the table.
fn table_entry(timing: Option<&Timing>) -> String {
    timing.map_or("-".into(), |timing| format!("{timing} s, {} MiB", timing.peak_mib.unwrap_or(0)))
}

fn collection() -> Option<PathBuf> {
    let collection = PathBuf::from(std::env::var_os("GOLLY_PATTERNS").unwrap_or("/usr/share/golly/Patterns".into()));
    if !collection.exists() {
        println!("Golly's patterns were not found; set GOLLY_PATTERNS.");
    }
    collection.exists().then_some(collection)
}

pub fn states() -> Outcome {
    let Some(collection) = collection() else { return Ok(()) };
    let (folder, rules) = (tempfile::tempdir()?, collection.join("../Rules/"));
    println!("| pattern | rule | steps | one thread | every core | bgolly |\n|---|---|---|--:|--:|--:|");
    for (path, algorithm, exponent) in WITH_MORE_STATES {
        let (file, steps) = (collection.join(path), (1u64 << exponent).to_string());
        let mut commands = [lifeleap()?, lifeleap()?, "bgolly".into()].map(Command::new);
        for command in &mut commands[..2] {
            command.args(["info", "--max-memory", "4000MiB", "--steps", &steps, "--rules"]).args([&rules, &file]);
        }
        commands[0].args(["--threads", "1"]);
        commands[2].args(["-a", algorithm, "-M", "4000", "-m", &steps, "-i", &steps, "-s"]).args([&rules, &file]);
        let mut cells = Vec::new();
        for (command, is_there) in commands.iter_mut().zip([true, true, is_installed("bgolly", &[])]) {
            cells.push(table_entry(
                is_there.then(|| time_best(command, &file, &folder.path().join("out"))).transpose()?.as_ref(),
            ));
        }
        let name = file.file_stem().unwrap_or_default().display();
        println!("| {name} | {algorithm} | 2^{exponent} | {} |", cells.join(" | "));
    }
    Ok(())
}

pub fn run() -> Outcome {
    let Some(collection) = collection() else { return Ok(()) };
    let folder = tempfile::tempdir()?;
    let [file, result, out] = ["start.mc", "end.mc", "out"].map(|name| folder.path().join(name));
    let installed = [
        true,
        true,
        is_installed("bgolly", &[]),
        is_installed("python3", &["-c", PREPARE_LIFELIB]),
        is_installed("gol_engines_cli", &[]),
    ];
    println!(
        "| pattern | steps | one thread | every core | bgolly | lifelib | gol_engines |\n|---|---|--:|--:|--:|--:|--:|"
    );
    for (name, exponent) in PATTERNS {
        Pattern::load(collection.join("HashLife").join(name), &Settings::default())?.save(&file)?;
        let steps = (1u64 << exponent).to_string();
        let mut commands =
            [lifeleap()?, lifeleap()?, "bgolly".into(), "python3".into(), "gol_engines_cli".into()].map(Command::new);
        for command in &mut commands[..2] {
            command.args(["info", "--engine", "hashlife", "--max-memory", "4000MiB", "--steps", &steps]).arg(&file);
        }
        commands[0].args(["--threads", "1"]);
        commands[2].args(["-a", "HashLife", "-M", "4000", "-m", &steps, "-i", &steps]).arg(&file);
        commands[3].args(["-c", LIFELIB]).arg(&file).arg(&steps);
        commands[4]
            .arg("update")
            .arg(&file)
            .arg("--output")
            .arg(&result)
            .arg(format!("--gens-log2={exponent}"))
            .args(GOL_ENGINES);
        let mut cells = Vec::new();
        for (command, is_there) in commands.iter_mut().zip(installed) {
            cells.push(table_entry(is_there.then(|| time_best(command, &file, &out)).transpose()?.as_ref()));
        }
        println!("| {} | 2^{exponent} | {} |", name.split('.').next().unwrap_or(name), cells.join(" | "));
    }
    Ok(())
}
