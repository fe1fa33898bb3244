//! Replays recorded runs through the planner, so that hundreds of jobs are judged in a moment, and in the same way on
//! every machine.
//!
//! For each of some patterns, `curves.txt` has the time at which each engine alone passed each power of two
//! generations, and the estimates that were made there. `cargo test --release --lib record_curves -- --ignored` writes
//! it again, in a few minutes.

use super::*;
use std::fmt::Write;
use std::time::Instant;

const FIXED: [(Engine, Method); 3] =
    [(Engine::Hashlife, Method::Hashlife), (Engine::Tiles, Method::Tiles), (Engine::Dense, Method::Dense)];
const PROMISES: [Promise; 4] = [Promise::LastResort, Promise::Slight, Promise::Fair, Promise::Strong];
/// The first generation that is recorded and the last, as powers of two.
const POWERS: [u32; 2] = [6, 24];

/// The recorded runs of one pattern.
#[derive(Default)]
struct Recording {
    name: String,
    /// For each engine in [`FIXED`], the seconds to each power of two, until the run had taken too long.
    curves: Vec<Vec<f64>>,
    /// At generation 0 and at each power of two: the seconds that a review took, and what it was given.
    reviews: Vec<(f64, Outlook, Vec<Estimate>)>,
}

impl Recording {
    fn parse(text: &str) -> Self {
        let (mut lines, mut recording) = (text.lines(), Self::default());
        recording.name = lines.next().unwrap().into();
        for (kind, numbers) in lines.map(|line| line.split_once(' ').unwrap()) {
            let numbers: Vec<f64> = numbers.split_whitespace().map(|number| number.parse().unwrap()).collect();
            if kind != "review" {
                recording.curves.push(numbers);
                continue;
            }
            let estimate = |&[engine, startup, step_time, error, bytes, promise]: &[f64; 6]| Estimate {
                method: FIXED[engine as usize].1,
                startup,
                risked_share: 1.0,
                step_time,
                error,
                bytes,
                promise: PROMISES[promise as usize],
            };
            let estimates: Vec<_> = numbers[3..].as_chunks().0.iter().map(estimate).collect();
            // The memory for tiles is in proportion to the space that the cells take up.
            let size = estimates.iter().find(|estimate| estimate.method == Method::Tiles).map_or(0.0, |it| it.bytes);
            let outlook = Outlook { steps: 0.0, activity: numbers[1], size, may_end_early: numbers[2] > 0.0 };
            recording.reviews.push((numbers[0], outlook, estimates));
        }
        recording
    }

    /// Returns the seconds that `method` alone takes to reach `generation`. Beyond its curve, it keeps its last speed.
    fn seconds_to(&self, method: Method, generation: f64) -> f64 {
        let curve = &self.curves[FIXED.iter().position(|&(_, fixed)| fixed == method).unwrap()];
        let point =
            |at: usize| if at == 0 { [0.0; 2] } else { [f64::from(POWERS[0] + at as u32 - 1).exp2(), curve[at - 1]] };
        let end = (1..curve.len()).find(|&at| point(at)[0] >= generation).unwrap_or(curve.len());
        let ([from, early], [to, late]) = (point(end - 1), point(end));
        early + (late - early) * (generation - from) / (to - from)
    }

    fn review_at(&self, generation: f64) -> &(f64, Outlook, Vec<Estimate>) {
        let at = (generation.log2().floor() - f64::from(POWERS[0] - 1)).max(0.0) as usize;
        &self.reviews[at.min(self.reviews.len() - 1)]
    }

    /// Returns the activity at `generation`, interpolated between the recorded reviews. If it changed in jumps, cells
    /// that are settling would often seem not to be.
    fn activity_at(&self, generation: f64) -> f64 {
        let [early, late] = [generation, 2.0 * generation].map(|at| self.review_at(at).1.activity);
        let is_recorded = generation >= f64::from(POWERS[0]).exp2();
        early + (late - early) * if is_recorded { generation.log2().fract() } else { 0.0 }
    }

    /// Returns the seconds that a planned run of `steps` takes, and the engine that it ends on.
    fn replay(&self, steps: f64) -> (f64, Method) {
        let (mut planner, mut current, mut now, mut clock) = (Planner::default(), Method::Hashlife, 0.0, 0.0);
        // Hashlife's memo holds only what Hashlife has computed itself, even in a jump that it abandoned. It starts
        // with short jumps whenever it takes the cells.
        let (mut known, mut jump, mut begun) = (0.0, 64.0, 0.0);
        while now < steps {
            let (seconds, outlook, estimates) = self.review_at(now);
            if planner.wants_review(current, false) {
                let outlook = Outlook { steps: steps - now, activity: self.activity_at(now), ..*outlook };
                let next = planner.review(current, estimates, outlook, *seconds).unwrap();
                clock += seconds;
                if next != current {
                    let tiles = estimates.iter().find(|estimate| estimate.method == Method::Tiles).unwrap();
                    planner.record_move(current, next, Work { seconds: tiles.startup, ..Work::default() });
                    (current, clock, jump, begun) = (next, clock + tiles.startup, 64.0, 0.0);
                }
            }
            let cost = |from: f64, steps: f64| self.seconds_to(current, from + steps) - self.seconds_to(current, from);
            let mut segment = Work::default();
            if current == Method::Hashlife {
                segment.steps = f64::min(jump, steps - now);
                // Hashlife fills its memo sooner on cells that have calmed down.
                let calm = ((outlook.activity + 1.0) / (self.review_at(known).1.activity + 1.0)).min(1.0);
                let whole = (calm * cost(known, segment.steps)).max(cost(now, segment.steps)) - begun;
                let mut looks = (1..=32).map(|look| Work { seconds: whole * f64::from(look) / 32.0, ..segment });
                segment = looks
                    .find(|&so_far| !planner.may_continue(current, so_far))
                    .map_or(Work { seconds: whole, ..segment }, |so_far| Work { steps: 0.0, ..so_far });
                (known, jump) = (known + segment.steps, jump + segment.steps);
                begun = if segment.steps > 0.0 { 0.0 } else { begun + segment.seconds };
            } else {
                segment.steps =
                    (planner.seconds_wanted() / cost(now, 1.0)).min(now / 2.0).max(12.0).min(steps - now).floor();
                segment.seconds = cost(now, segment.steps);
            }
            planner.record_segment(current, segment);
            (now, clock) = (now + segment.steps, clock + segment.seconds);
        }
        (clock, current)
    }
}

#[test]
fn on_recorded_runs_the_planner_is_never_far_behind_the_best_engine() {
    let (mut ratios, mut winners, mut slow) = (Vec::new(), BTreeSet::new(), Vec::new());
    for recording in include_str!("curves.txt").split("\n\n").filter(|text| !text.is_empty()).map(Recording::parse) {
        let powers = recording.curves.iter().map(Vec::len).max().unwrap() as u32;
        for steps in (0..=3 * (powers - 1)).map(|thirds| (f64::from(3 * POWERS[0] + thirds) / 3.0).exp2().round()) {
            let best =
                FIXED.map(|(_, method)| recording.seconds_to(method, steps)).into_iter().fold(f64::MAX, f64::min);
            let (seconds, winner) = recording.replay(steps);
            slow.extend(
                (seconds > 1.5 * best + 0.05)
                    .then(|| format!("{}, {steps} steps: {seconds:.3} s against {best:.3}", recording.name)),
            );
            ratios.extend((seconds > 0.01).then_some((seconds / best).max(1.0).ln()));
            winners.insert(winner as usize);
        }
    }
    let mean = (ratios.iter().sum::<f64>() / ratios.len() as f64).exp();
    assert!(slow.is_empty() && mean < 1.15, "{mean:.2} in the mean of {} jobs, and {slow:#?}", ratios.len());
    assert!(ratios.len() > 100 && winners.len() == FIXED.len(), "{} jobs, and {winners:?} won", ratios.len());
}

/// Returns the patterns to record, each with a name, its rule, and whether it is on a torus.
fn patterns() -> Vec<(&'static str, Board, &'static str, bool)> {
    let (gun, patch) = (gosper_gun(), Board::soup(128, 128, 1));
    vec![
        ("acorn", Board::drawn(7, 3, &[".#", "...#", "##..###"]), "B3/S23", false),
        (
            "guns that shoot each other",
            Board::from_fn(700, 600, |x, y| gun.get(x % 175 % 64, y % 200 % 64) && x % 175 < 64 && y % 200 < 64),
            "B3/S23",
            false,
        ),
        ("gun", gun, "B3/S23", false),
        ("small soup", Board::soup(64, 64, 2), "B3/S23", false),
        ("large soup", Board::soup(1000, 1000, 3), "B3/S23", false),
        ("HighLife soup", Board::soup(300, 300, 4), "B36/S23", false),
        ("explosion", Board::soup(16, 16, 5), "B2/S", false),
        ("replicator", Board::soup(16, 16, 6), "B1357/S1357", false),
        ("slow growth", Board::soup(100, 100, 7), "B37/S23", false),
        ("soup on a torus", Board::soup(1500, 1500, 8), "B3/S23", true),
        ("chaos on a torus", Board::soup(500, 500, 9), "B2/S23", true),
        ("copies of chaos", Board::from_fn(2048, 2048, |x, y| patch.get(x % 128, y % 128)), "B2/S23", true),
    ]
}

#[test]
#[ignore = "it times the engines, and rewrites curves.txt"]
fn record_curves() {
    const LONGEST_RUN: f64 = 2.0;
    let mut text = String::new();
    for (name, board, rule, is_torus) in patterns() {
        let (mut reviews, topology) =
            (Vec::new(), if is_torus { Topology::Torus(size_of(&board)) } else { Topology::Plane });
        writeln!(text, "{name}").unwrap();
        for (engine, method) in FIXED {
            let settings = Settings { engine, threads: 1.try_into().ok(), ..Settings::default() };
            let (mut simulation, mut seconds) = (simulation(&board, rule, topology, settings), 0.0);
            simulation.setup.kernel().prepare();
            write!(text, "{method}").unwrap();
            for (at, power) in (POWERS[0]..=POWERS[1]).enumerate() {
                reviews.extend((at == reviews.len()).then(|| review_of(&mut simulation)));
                let started = Instant::now();
                simulation.advance(BigUint::from(1u32 << power) - simulation.generation(), go_on).unwrap();
                seconds += started.elapsed().as_secs_f64();
                write!(text, " {seconds:.4e}").unwrap();
                if seconds > LONGEST_RUN {
                    break;
                }
            }
            text.push('\n');
        }
        writeln!(text, "{}\n", reviews.join("\n")).unwrap();
    }
    std::fs::write(
        concat!(env!("CARGO_MANIFEST_DIR"), "/src/planner/simulation/tests/curves.txt"),
        text.trim_end().to_owned() + "\n",
    )
    .unwrap();
}

/// Times a review of the simulation, and returns its line for `curves.txt`.
fn review_of(simulation: &mut Simulation) -> String {
    let review = |_| {
        let started = Instant::now();
        (simulation.make_estimates(even_workload(1e6, 1 << 20), false), started.elapsed())
    };
    // The quickest of three is kept, since one page fault would otherwise be replayed in every job.
    let ((_, estimates, Outlook { activity, may_end_early, .. }), time) =
        (0..3).map(review).min_by_key(|run| run.1).unwrap();
    let mut line = format!("review {:.2e} {activity:.2e} {}", time.as_secs_f64(), u8::from(may_end_early));
    for Estimate { method, startup, step_time, error, bytes, promise, .. } in estimates {
        let Some(engine) = FIXED.iter().position(|&(_, fixed)| fixed == method) else { continue };
        write!(line, "  {engine} {startup:.2e} {step_time:.2e} {error:.2e} {bytes:.2e} {}", promise as u8).unwrap();
    }
    line
}
