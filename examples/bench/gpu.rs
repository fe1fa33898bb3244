//! Times contest jobs on the GPU and on the processor, and checks that their output is the same.

use crate::Outcome;
use crate::contest::{CHAOS, Cells, LIFE, torus};
use crate::timing::{lifeleap, time_once};
use lifeleap::stats::{Method, Sample, Stats};
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

/// Each job's description, its rule, the side of its torus, and its number of frames after the first.
const CASES: [(&str, &str, u64, u64); 5] = [
    ("chaos", CHAOS, 1000, 1),
    ("chaos", CHAOS, 4000, 1),
    ("chaos", CHAOS, 10_000, 1),
    ("chaos", CHAOS, 10_000, 20),
    ("settles", LIFE, 10_000, 1),
];
const FEWEST_STEPS: u64 = 100;
const MOST_STEPS: u64 = 1_000_000;
/// A job is made ten times as long, again and again, until it takes the GPU this many seconds or has `MOST_STEPS`.
const LONG_ENOUGH: f64 = 5.0;
/// The time after which a run is stopped. A few cores take ten minutes for the longest job.
const LIMIT: Duration = Duration::from_secs(1800);

/// The paths of a job's input, its frames and its statistics.
struct JobFiles {
    job: PathBuf,
    out: PathBuf,
    report: PathBuf,
}

impl JobFiles {
    /// Runs the job with `options`, and returns the seconds that the whole process took, and its statistics.
    fn run(&self, options: &[&str]) -> Outcome<(f64, Stats)> {
        let mut command = Command::new(lifeleap()?);
        command.args(options).arg("--stats").arg(&self.report);
        let timing = time_once(command.stdin(File::open(&self.job)?).stdout(File::create(&self.out)?), LIMIT)?;
        Ok((timing.seconds.ok_or("a job did not finish")?, serde_json::from_slice(&fs::read(&self.report)?)?))
    }

    fn checksum(&self) -> Outcome<u32> {
        let mut sum = flate2::CrcWriter::new(std::io::sink());
        std::io::copy(&mut File::open(&self.out)?, &mut sum)?;
        Ok(sum.crc().sum())
    }
}

/// Returns the GPU's speed over the second half of a run, by which time it has been opened and tuned.
fn steps_a_second(stats: &Stats) -> Outcome<f64> {
    let generation = |sample: &Sample| sample.generation.parse::<f64>();
    let (samples, last) = (&stats.timeline, stats.timeline.last().ok_or("there is no timeline")?);
    let half = generation(last)? / 2.0;
    let on_gpu = || samples.iter().filter(|sample| sample.engine == Method::Gpu);
    let first = on_gpu().rfind(|sample| generation(sample).is_ok_and(|at| at <= half)).ok_or("the GPU did not run")?;
    let end = on_gpu().find(|sample| sample.generation == last.generation).unwrap_or(last);
    Ok((generation(end)? - generation(first)?) / (end.seconds - first.seconds))
}

pub fn run() -> Outcome {
    let folder = tempfile::tempdir()?;
    let [job, out, report] = ["job.in", "out", "stats.json"].map(|name| folder.path().join(name));
    let (files, on_gpu) = (JobFiles { job, out, report }, ["--engine", "gpu"]);
    fs::write(&files.job, "1 1 1 1 2 3 3\n.\n")?;
    let Some(adapter) = files.run(&on_gpu).ok().and_then(|(_, stats)| stats.gpu?.adapter) else {
        println!("The GPU's table needs one, and `LIFELEAP_GPU=on ./build.sh`.");
        return Ok(());
    };
    println!("{adapter}\n");
    println!("| kind | rule | grid | n | frames | gpu, billion cells/s | gpu s | auto s | processor s |");
    println!("|---|---|---|--:|--:|--:|--:|--:|--:|");
    for (kind, rule, side, frames) in CASES {
        let pattern = torus(rule, Cells::Soup, [side; 2])?;
        let mut n = FEWEST_STEPS;
        let (gpu, stats) = loop {
            pattern.write(File::create(&files.job)?, lifeleap::WriteOptions::contest_job(n, n.div_ceil(frames)))?;
            match files.run(&on_gpu)? {
                (seconds, _) if n < MOST_STEPS && seconds < LONG_ENOUGH => n *= 10,
                timed => break timed,
            }
        };
        let (speed, expected) = (steps_a_second(&stats)? * (side * side) as f64 / 1e9, files.checksum()?);
        print!("| {kind} | {rule} | {side} x {side} | {n} | {} | {speed:.1} | {gpu:.2} |", frames + 1);
        for options in [&[][..], &["--gpu", "off"]] {
            print!(" {:.2} |", files.run(options)?.0);
            if files.checksum()? != expected {
                return Err(format!("the output with {options:?} is not the GPU's").into());
            }
        }
        println!();
    }
    Ok(())
}
