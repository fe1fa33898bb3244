//! Times the contest's kinds of job, soups on the plane, and series of frames.

use crate::Outcome;
use crate::timing::{is_installed, lifeleap, time_best};
use lifeleap::{Pattern, Rect, Settings, Size, Topology};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

pub const LIFE: &str = "B3/S23";
pub const CHAOS: &str = "B2/S23";
/// A gap between frames that is longer than any job, so that only the first and the last frame are printed.
const ENDS_ONLY: u64 = 100_000_000;

/// What a torus starts with.
#[derive(Clone, Copy)]
pub enum Cells {
    Soup,
    /// One small soup, repeated.
    Tiled,
    Gliders,
}

/// A job's description, its rule, its starting cells, its sides, and the contest's n (steps) and m
/// (gap between frames).
type Case = (&'static str, &'static str, Cells, [u64; 2], [u64; 2]);

const CASES: [Case; 15] = [
    ("tiny", LIFE, Cells::Soup, [10, 10], [1_000_000, ENDS_ONLY]),
    ("one step", LIFE, Cells::Soup, [10_000, 10_000], [1, ENDS_ONLY]),
    ("every frame", LIFE, Cells::Soup, [10, 10], [1_000_000, 1]),
    ("every frame", LIFE, Cells::Soup, [1000, 1000], [500, 1]),
    ("chaos", CHAOS, Cells::Soup, [100, 100], [1_000_000, ENDS_ONLY]),
    ("chaos", "B1/S456", Cells::Soup, [23, 10_000], [50_000, ENDS_ONLY]),
    ("chaos", CHAOS, Cells::Soup, [2000, 2000], [20_000, ENDS_ONLY]),
    ("chaos", CHAOS, Cells::Soup, [10_000, 10_000], [2000, ENDS_ONLY]),
    ("freezes", "B2/S1234", Cells::Soup, [4000, 4000], [1_000_000, ENDS_ONLY]),
    ("islands", "B4/S45678", Cells::Soup, [1000, 1000], [1_000_000, ENDS_ONLY]),
    ("islands", "B1/S34", Cells::Soup, [2000, 2000], [1_000_000, ENDS_ONLY]),
    ("settles", LIFE, Cells::Soup, [1000, 1000], [1_000_000, ENDS_ONLY]),
    ("settles", LIFE, Cells::Soup, [10_000, 10_000], [1_000_000, ENDS_ONLY]),
    ("repetitive", CHAOS, Cells::Tiled, [8192, 8192], [20_000, ENDS_ONLY]),
    ("sparse", LIFE, Cells::Gliders, [9973, 10_000], [1_000_000, ENDS_ONLY]),
];

pub fn torus(rule: &str, cells: Cells, [width, height]: [u64; 2]) -> Outcome<Pattern> {
    let size = Size::new(width, height)?;
    let mut pattern = Pattern::new(rule.parse()?, Topology::Torus(size), &Settings::default())?;
    let at = |x: u64, y: u64, side: u32| Rect::new(size.rect().x + x, size.rect().y + y, side, side);
    match cells {
        Cells::Soup => pattern.fill_randomly(&size.rect(), 0.5, 1)?,
        Cells::Tiled => {
            let mut corners = (0..width).step_by(128).flat_map(|x| (0..height).step_by(128).map(move |y| (x, y)));
            corners.try_for_each(|(x, y)| pattern.fill_randomly(&at(x, y, 128), 0.5, 1))?;
        }
        Cells::Gliders => {
            let mut cells = (0..50)
                .flat_map(|n| [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| (n * 197 + x, n * n * 3 + y)));
            cells.try_for_each(|(x, y)| pattern.fill(&at(x, y, 1), 1))?;
        }
    }
    Ok(pattern)
}

/// Returns the seconds that one step of a contest `job` takes in a plain simulator, which has a byte for each cell and
/// loops that the compiler vectorises.
fn plain_step_seconds(job: &str) -> Outcome<f64> {
    let (header, rows) = job.split_once('\n').ok_or("no header")?;
    let numbers = header.split(' ').map(str::parse).collect::<Result<Vec<usize>, _>>()?;
    let (width, height, [a, b, c]) = (numbers[0], numbers[1], [4, 5, 6].map(|field| numbers[field] as u8));
    let mut cells: Vec<u8> = rows.lines().flat_map(str::bytes).map(|cell| u8::from(cell == b'#')).collect();
    let (mut next, mut sums, started, mut steps) = (cells.clone(), vec![0; width + 2], Instant::now(), 0);
    while started.elapsed().as_secs_f64() < 0.3 {
        for (y, next) in next.chunks_mut(width).enumerate() {
            let [north, here, south] = [y + height - 1, y, y + 1].map(|y| &cells[y % height * width..][..width]);
            sums[1..]
                .iter_mut()
                .zip(north.iter().zip(here).zip(south))
                .for_each(|(sum, ((north, here), south))| *sum = north + here + south);
            (sums[0], sums[width + 1]) = (sums[width], sums[1]);
            for ((next, &cell), ((west, middle), east)) in
                next.iter_mut().zip(here).zip(sums.iter().zip(&sums[1..]).zip(&sums[2..]))
            {
                let count = west + middle + east - cell;
                *next = u8::from((cell == 1) & (count >= a) & (count <= b) | (cell == 0) & (count == c));
            }
        }
        std::mem::swap(&mut cells, std::hint::black_box(&mut next));
        steps += 1;
    }
    Ok(started.elapsed().as_secs_f64() / f64::from(steps))
}

/// Returns the time that bgolly's QuickLife takes for `steps` without writing anything, or "-" if it is not installed.
fn golly(rle: &Path, steps: u64, scratch: &Path) -> Outcome<String> {
    if !is_installed("bgolly", &[]) {
        return Ok("-".into());
    }
    Ok(time_best(Command::new("bgolly").args(["-q", "-q", "-m", &steps.to_string()]).arg(rle), rle, scratch)?
        .to_string())
}

pub fn tori() -> Outcome {
    let folder = tempfile::tempdir()?;
    let [job, rle, out] = ["job.in", "job.rle", "out"].map(|name| folder.path().join(name));
    println!(
        "| kind | rule | grid | n | m | lifeleap s | MiB | plain s | bgolly s |\n|---|---|---|--:|--:|--:|--:|--:|--:|"
    );
    for (kind, rule, cells, sides @ [width, height], [n, m]) in CASES {
        let pattern = torus(rule, cells, sides)?;
        pattern.write(File::create(&job)?, lifeleap::WriteOptions::contest_job(n, m))?;
        pattern.save(&rle)?;
        let ours = time_best(&mut Command::new(lifeleap()?), &job, &out)?;
        let (plain, golly) = (plain_step_seconds(&fs::read_to_string(&job)?)? * n as f64, golly(&rle, n, &out)?);
        let (m, memory) =
            (if m > n { "> n".into() } else { m.to_string() }, ours.peak_mib.map_or("-".into(), |mib| mib.to_string()));
        println!("| {kind} | {rule} | {width} x {height} | {n} | {m} | {ours} | {memory} | {plain:.2} | {golly} |");
    }
    Ok(())
}

pub fn planes() -> Outcome {
    let folder = tempfile::tempdir()?;
    let [rle, out] = ["soup.rle", "out"].map(|name| folder.path().join(name));
    println!("| rule | soup | steps | lifeleap s | bgolly s |\n|---|---|--:|--:|--:|");
    for (rule, side, steps) in [
        (LIFE, 2000u32, 5000),
        (LIFE, 256, 30_000),
        ("B2/S", 64, 2000),
        ("B2-a3/S23", 1000, 2000),
        ("B2-a/S12", 1000, 2000),
        ("B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e", 1000, 2000),
        ("B2/S34H", 1000, 2000),
    ] {
        let mut pattern = Pattern::new(rule.parse()?, Topology::Plane, &Settings::default())?;
        pattern.fill_randomly(&Rect::new(0, 0, side, side), 0.5, 1)?;
        pattern.save(&rle)?;
        let ours = time_best(
            Command::new(lifeleap()?).args(["info", "-", "--threads", "1", "--steps", &steps.to_string()]),
            &rle,
            &out,
        )?;
        println!("| {rule} | {side} x {side} | {steps} | {ours} | {} |", golly(&rle, steps, &out)?);
    }
    Ok(())
}

/// Times printing a population and a bounding box every few steps, beside QuickLife printing only populations.
pub fn series() -> Outcome {
    let (folder, examples) = (tempfile::tempdir()?, Path::new(env!("CARGO_MANIFEST_DIR")).join("examples"));
    let out = folder.path().join("out");
    println!("| pattern | steps | every | lifeleap s | bgolly s |\n|---|--:|--:|--:|--:|");
    for (name, steps, every) in [
        ("acorn", "30000", "1"),
        ("gosper-gun", "10000", "1"),
        ("gosper-gun", "50000", "100"),
        ("switch-engine", "40000", "7"),
    ] {
        let rle = examples.join(name).with_extension("rle");
        let ours =
            time_best(Command::new(lifeleap()?).args(["info", "-", "--steps", steps, "--every", every]), &rle, &out)?;
        let golly = is_installed("bgolly", &[])
            .then(|| time_best(Command::new("bgolly").args(["-m", steps, "-i", every]).arg(&rle), &rle, &out));
        println!(
            "| {name} | {steps} | {every} | {ours} | {} |",
            golly.transpose()?.map_or("-".into(), |timing| timing.to_string())
        );
    }
    Ok(())
}
