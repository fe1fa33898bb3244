//! Runs random jobs, and lists those on which `auto` is slower than the best fixed engine.
//!
//! `LIFELEAP_JOBS=FIRST..END` picks the jobs by their seeds.

use crate::Outcome;
use crate::timing::{lifeleap, time_once};
use fastrand::Rng;
use lifeleap::{Pattern, Rect, Rule, Settings, Size, Topology};
use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

const FIXED_ENGINES: [&str; 3] = ["tiles", "dense", "hashlife"];
/// `auto` is too slow if it takes more than the best fixed engine's time multiplied by the first number, plus the
/// second number of seconds.
const ALLOWED: (f64, f64) = (1.25, 0.02);
/// A job that no fixed engine does in this time is made shorter.
const LONGEST_JOB: Duration = Duration::from_millis(600);
/// A job is listed only if `auto` is too slow in each of this many rounds.
const ROUNDS: usize = 4;

const RULES: [&str; 14] = [
    "B3/S23",
    "B3/S23",
    "B3/S23",
    "B36/S23",
    "B2/S",
    "B2/S23",
    "B4/S45678",
    "B1/S34",
    "B3678/S34678",
    "B368/S245",
    "B2/S34H",
    "B2-a/S12",
    "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e",
    "B0123478/S34678",
];
const SHAPES: [(&str, &str); 4] = [
    ("gliders", "bo$2bo$3o!"),
    ("r-pentominoes", "b2o$2o$bo!"),
    ("acorns", "bo$3bo$2o2b3o!"),
    ("guns", include_str!("../gosper-gun.rle")),
];

struct Job {
    description: String,
    steps: u64,
    gap: Option<u64>,
    /// Whether it is run as the contest's job, and not as `info`.
    is_contest: bool,
    pattern: Pattern,
}

/// Returns a random number from `least` to `most`, with every order of magnitude equally likely.
fn log_uniform(random: &mut Rng, least: u64, most: u64) -> u64 {
    (least as f64 * (most as f64 / least as f64).powf(random.f64())) as u64
}

fn random_rule(random: &mut Rng) -> String {
    let (a, b) = (random.u8(..6), random.u8(2..9));
    let contest = format!("B{}/S{}", random.u8(..6), (a..=b).map(|count| count.to_string()).collect::<String>());
    if random.u8(..4) == 0 { contest } else { RULES[random.usize(..RULES.len())].into() }
}

/// Draws copies of a shape at random places in `area`, and returns a description of them.
fn scatter(pattern: &mut Pattern, area: &Rect, [width, height]: [u64; 2], random: &mut Rng) -> Outcome<String> {
    let ((name, text), count) = (SHAPES[random.usize(..SHAPES.len())], log_uniform(random, 1, 100));
    let shape = Pattern::read(text.as_bytes(), &Settings::default())?;
    for _ in 0..count {
        let (left, top) = (&area.x + random.u64(..width), &area.y + random.u64(..height));
        for (x, y) in (0..40).flat_map(|x| (0..10).map(move |y| (x, y))).filter(|&(x, y)| shape.state(x, y) == 1) {
            pattern.fill(&Rect::new(&left + x, &top + y, 1u32, 1u32), 1)?;
        }
    }
    Ok(format!("{count} {name}"))
}

fn random_job(seed: u64) -> Outcome<Job> {
    let random = &mut Rng::with_seed(seed);
    let width = log_uniform(random, 16, 4000);
    let sides @ [_, height] =
        [width, if random.u8(..4) == 0 { log_uniform(random, 16, 4000) } else { width + random.u64(..2) }];
    let size = Size::new(width, height)?;
    let topology =
        [Topology::Plane, Topology::Plane, Topology::Torus(size), Topology::Torus(size), Topology::Bounded(size)]
            [random.usize(..5)];
    let (start, area) = (random.u8(..6), size.rect());
    let rule: Rule = if start < 2 { "B3/S23".into() } else { random_rule(random) }.parse()?;
    let mut pattern = Pattern::new(rule, topology, &Settings::default())?;
    let cells = match start {
        0 | 1 => scatter(&mut pattern, &area, sides, random)?,
        2 => pattern.fill_randomly(&Rect::new(-8, -8, 16u32, 16u32), 0.5, seed).map(|()| "a patch".to_owned())?,
        3 if width > 256 => {
            let mut corners = (0..width).step_by(128).flat_map(|x| (0..height).step_by(128).map(move |y| (x, y)));
            corners.try_for_each(|(x, y)| {
                pattern.fill_randomly(&Rect::new(&area.x + x, &area.y + y, 128u32, 128u32), 0.5, seed)
            })?;
            "a repeated soup".into()
        }
        _ => pattern.fill_randomly(&area, [0.05, 0.3, 0.5][random.usize(..3)], seed).map(|()| "a soup".to_owned())?,
    };
    let (steps, gap) = (log_uniform(random, 100, 1_000_000_000), random.bool().then(|| log_uniform(random, 1, 10_000)));
    let is_contest = random.bool() && pattern.check_format(lifeleap::Format::Contest).is_ok();
    Ok(Job {
        description: format!("{rule}, {cells} in {width} x {height}, {topology}"),
        steps,
        gap,
        is_contest,
        pattern,
    })
}

impl Job {
    fn write(&self, input: &Path) -> Outcome {
        if self.is_contest {
            let job = lifeleap::WriteOptions::contest_job(self.steps, self.gap.unwrap_or(u64::MAX));
            return Ok(self.pattern.write(File::create(input)?, job)?);
        }
        Ok(self.pattern.write(File::create(input)?, lifeleap::Format::Macrocell)?)
    }

    fn arguments(&self) -> Vec<String> {
        let every = self.gap.iter().flat_map(|gap| ["--every".into(), gap.to_string()]);
        let info = ["info".into(), "-".into(), "--steps".into(), self.steps.to_string()].into_iter().chain(every);
        if self.is_contest { Vec::new() } else { info.collect() }
    }

    /// Returns the seconds that the job takes on `engine`. That is infinite if the job fails, or is stopped at `limit`.
    fn seconds(&self, engine: &str, input: &Path, limit: Duration) -> Outcome<f64> {
        let mut command = Command::new(lifeleap()?);
        command.args(self.arguments()).args(["--engine", engine, "--max-memory", "2GiB"]);
        command.stdin(File::open(input)?).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(time_once(&mut command, limit).ok().and_then(|timing| timing.seconds).unwrap_or(f64::INFINITY))
    }

    /// Returns the fastest fixed engine and its time. The job is shortened until some engine finishes within
    /// `LONGEST_JOB`.
    fn best_fixed(&mut self, input: &Path) -> Outcome<(&'static str, f64)> {
        loop {
            self.write(input)?;
            let mut best = ("", LONGEST_JOB.as_secs_f64());
            for engine in FIXED_ENGINES {
                let seconds = self.seconds(engine, input, Duration::from_secs_f64(best.1))?;
                best = if seconds < best.1 { (engine, seconds) } else { best };
            }
            if !best.0.is_empty() || self.steps == 1 {
                return Ok(best);
            }
            self.steps = self.steps.div_ceil(if self.steps > 1_000_000 { 100 } else { 10 });
        }
    }
}

pub fn run() -> Outcome {
    let wanted = std::env::var("LIFELEAP_JOBS").unwrap_or("0..200".into());
    let (first, end) = wanted.split_once("..").ok_or("LIFELEAP_JOBS should be like 0..200")?;
    let (seeds, folder) = (first.parse::<u64>()?..end.parse()?, tempfile::tempdir()?);
    let (input, mut listed, mut ratios) = (folder.path().join("job"), 0, Vec::new());
    println!("| seed | job | run as | steps | every | auto s | best fixed s |\n|--:|---|---|--:|--:|--:|--:|");
    for seed in seeds {
        let mut job = random_job(seed)?;
        let (engine, mut fixed) = job.best_fixed(&input)?;
        let (mut auto, mut rounds) = (job.seconds("auto", &input, 10 * LONGEST_JOB)?, 1);
        ratios.push(auto / fixed);
        let mut quickest = auto;
        while auto > ALLOWED.0 * fixed + ALLOWED.1 && rounds < ROUNDS {
            (fixed, auto) =
                (job.seconds(engine, &input, 10 * LONGEST_JOB)?, job.seconds("auto", &input, 10 * LONGEST_JOB)?);
            (quickest, rounds) = (quickest.min(auto), rounds + 1);
        }
        if auto > ALLOWED.0 * fixed + ALLOWED.1 {
            let (how, gap) =
                (if job.is_contest { "contest" } else { "info" }, job.gap.map_or("-".into(), |gap| gap.to_string()));
            println!(
                "| {seed} | {} | {how} | {} | {gap} | {quickest:.3} | {fixed:.3} {engine} |",
                job.description, job.steps
            );
            listed += 1;
        }
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!(
        "\n{listed} of {} jobs are listed. In the geometric mean auto takes {mean:.2} of the best fixed engine's time.",
        ratios.len()
    );
    Ok(())
}
