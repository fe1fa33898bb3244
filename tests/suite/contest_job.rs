//! Checks the contest's job against the oracle, on every engine and instruction set.

use crate::common::ENGINES;
use crate::naive::{Board, contest_rule};
use lifeleap::contest::{Frames, Job};
use lifeleap::stats::Stats;
use lifeleap::{Engine, GcPolicy, Isa, Settings};

pub const LIFE: [u8; 3] = [2, 3, 3];
pub const CHAOS: [u8; 3] = [2, 3, 2];
pub const GLIDER: [&str; 3] = [".#.", "..#", "###"];

/// A contest job. `rule` is the contest's A, B and C, `n` is the number of steps, and `m` is the gap between frames.
pub struct Case<'a> {
    board: &'a Board,
    rule: [u8; 3],
    n: u64,
    m: u64,
    frames: Frames,
}

pub fn case(board: &Board, rule: [u8; 3], n: u64, m: u64) -> Case<'_> {
    Case { board, rule, n, m, frames: Frames::Offset }
}

fn settings(engine: Engine) -> Settings {
    let mut settings = Settings::default();
    settings.engine = engine;
    settings
}

impl Case<'_> {
    fn header(&self) -> String {
        let [a, b, c] = self.rule;
        format!("{} {} {} {} {a} {b} {c}", self.board.width, self.board.height, self.n, self.m)
    }

    fn run(&self, settings: &Settings) -> String {
        self.run_with_stats(settings).0
    }

    pub fn run_with_stats(&self, settings: &Settings) -> (String, Stats) {
        let mut job = Job::read(format!("{}\n{}", self.header(), self.board.text()).as_bytes(), settings).unwrap();
        let mut output = Vec::new();
        job.set_frames(self.frames);
        job.run(&mut output, |_| {}).unwrap();
        (String::from_utf8(output).unwrap(), job.stats())
    }

    fn expected(&self) -> String {
        let (mut board, mut text) = (self.board.clone(), String::new());
        for step in 1..=self.n {
            board = board.step(&contest_rule(self.rule));
            if step == 1 || step == self.n || (step - u64::from(self.frames == Frames::Offset)) % self.m == 0 {
                text += &board.text();
            }
        }
        text
    }

    pub fn check_with(&self, all_settings: impl IntoIterator<Item = Settings>) -> Vec<Stats> {
        let expected = self.expected();
        let check = |settings: Settings| {
            let (text, stats) = self.run_with_stats(&settings);
            assert!(text == expected, "{} with {settings:?}", self.header());
            crate::common::assert_ran(settings.engine, &stats);
            stats
        };
        all_settings.into_iter().map(check).collect()
    }

    fn check(&self) {
        let on = |isa| {
            ENGINES.map(|engine| {
                let mut settings = settings(engine);
                settings.isa = isa;
                settings
            })
        };
        self.check_with(Isa::available().flat_map(on));
    }
}

/// Returns all 414 rules of the contest, with two ways of saying that nothing survives.
pub fn contest_rules() -> impl Iterator<Item = [u8; 3]> {
    let survivals = (0..9).flat_map(|a| (a..9).map(move |b| (a, b))).chain([(1, 0), (8, 3)]);
    survivals.flat_map(|(a, b)| (0..9).map(move |c| [a, b, c]))
}

/// Returns a soup that gets denser from west to east, so that every count of neighbours occurs in it.
pub fn gradient(width: usize, height: usize) -> Board {
    let mut random = fastrand::Rng::with_seed(1);
    Board::from_fn(width, height, |x, _| random.usize(..width) < x)
}

#[test]
fn every_rule_matches_the_naive_simulator() {
    // Frame 13 comes before most rules have frozen.
    let board = gradient(70, 37);
    contest_rules().for_each(|rule| case(&board, rule, 46, 12).check());
}

#[test]
fn awkward_sizes_wrap_exactly() {
    let sides = [1, 2, 3, 10, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 511, 512, 513];
    for (index, &width) in sides.iter().enumerate() {
        for height in [1, 2, 10, sides[(index * 7 + 3) % sides.len()], width.min(129)] {
            let rule = [CHAOS, [5, 7, 0], LIFE][(index + height) % 3];
            case(&Board::soup(width, height, 2), rule, 150, 67).check();
            case(&Board::soup(height, width, 3), rule, 5, 1).check();
        }
    }
}

#[test]
fn thin_tori_wrap_exactly() {
    for (width, height) in [(10, 10_000), (10_000, 10), (4200, 23)] {
        case(&Board::soup(width, height, 4), CHAOS, 140, 1000).check();
    }
}

#[test]
fn both_schedules_print_their_steps() {
    let board = Board::soup(20, 13, 5);
    for (n, m) in [(1, 1), (1, 5), (2, 1), (1001, 250), (1000, 250), (1000, 7), (3000, 1), (7, 8), (8, 8), (9, 8)] {
        for (frames, rule) in [Frames::Offset, Frames::Multiples].into_iter().flat_map(|f| [(f, LIFE), (f, [2, 3, 0])])
        {
            Case { frames, ..case(&board, rule, n, m) }.check();
        }
    }
}

#[test]
fn any_number_of_threads_gives_the_same_cells() {
    let threaded = [1, 2, 3, 7].map(|threads: usize| {
        let mut settings = settings(Engine::Dense);
        settings.threads = threads.try_into().ok();
        settings
    });
    case(&Board::soup(1531, 1999, 6), CHAOS, 75, 61).check_with(threaded.clone());
    case(&Board::soup(37, 30_011, 7), CHAOS, 130, 200).check_with(threaded);
}

#[test]
fn glider_returns_after_crossing_the_torus() {
    for (width, height, period) in [(97, 101, 4 * 97 * 101), (64, 64, 256), (10, 15, 120)] {
        let board = Board::drawn(width, height, &GLIDER);
        let n = 1_000_000_000_000_000_000 / period * period + 1;
        for engine in ENGINES {
            assert_eq!(
                case(&board, LIFE, n, u64::MAX).run(&settings(engine)),
                board.step(&contest_rule(LIFE)).text().repeat(2)
            );
        }
    }
}

#[test]
fn the_largest_n_lands_on_the_right_phase() {
    let blinker = Board::drawn(11, 12, &["", "###"]);
    let odd_phase = blinker.step(&contest_rule(LIFE)).text();
    for engine in ENGINES {
        assert_eq!(case(&blinker, LIFE, u64::MAX, u64::MAX).run(&settings(engine)), odd_phase.repeat(2));
        assert_eq!(
            case(&blinker, LIFE, u64::MAX - 1, u64::MAX).run(&settings(engine)),
            odd_phase.clone() + &blinker.text()
        );
    }
}

#[test]
fn auto_agrees_with_dense_on_long_runs() {
    for rule in [LIFE, [4, 8, 4], [3, 4, 1], [2, 3, 0], [1, 4, 2]] {
        let board = Board::soup(300, 277, 8);
        let case = case(&board, rule, 200_001, 90_000);
        assert!(case.run(&settings(Engine::Auto)) == case.run(&settings(Engine::Dense)), "{rule:?}");
    }
}

#[test]
fn constant_garbage_collection_changes_no_cell() {
    let policies = [GcPolicy::DropAll, GcPolicy::KeepLive, GcPolicy::KeepUseful];
    let cramped =
        policies.into_iter().flat_map(|gc| [64 << 10, 200 << 10].map(|bytes| (gc, bytes))).map(|(gc, bytes)| {
            let mut settings = settings(Engine::Hashlife);
            (settings.gc, settings.max_memory, settings.record_stats) = (gc, Some(bytes), true);
            settings
        });
    for (width, height, rule) in [(100, 90, CHAOS), (64, 128, [5, 7, 0]), (130, 70, LIFE)] {
        let runs = case(&Board::soup(width, height, 9), rule, 1500, 333).check_with(cramped.clone());
        assert!(runs.iter().all(|stats| !stats.collections.is_empty()), "{rule:?} needed no collection");
    }
}

#[test]
fn an_interrupted_job_goes_on_where_it_stopped_and_a_finished_one_is_refused() {
    use lifeleap::{Error, Settings, contest::Job};
    // The blinker's cycle is soon recorded and its frames replayed. The glider's cycle takes much longer to record.
    for rows in [".....\n.###.\n.....\n.....\n.....\n", ".#...\n..#..\n###..\n.....\n.....\n"] {
        let (input, settings) = (format!("5 5 200001 3 2 3 3\n{rows}"), Settings::default());
        let (mut whole, mut pieces, mut runs) = (Vec::new(), Vec::new(), 0);
        Job::read(input.as_bytes(), &settings).unwrap().run(&mut whole, |_| {}).unwrap();
        let mut job = Job::read(input.as_bytes(), &settings).unwrap();
        let now_and_then = |done: u64| {
            if done % 7 < 2 {
                settings.interrupt.trigger();
            }
        };
        while let Err(error) = job.run(&mut pieces, now_and_then) {
            assert!(matches!(error, Error::Interrupted) && whole.starts_with(&pieces) && pieces.len() % 30 == 0);
            settings.interrupt.reset();
            runs += 1;
        }
        assert!(pieces == whole && runs > 2);
        assert!(matches!(job.run(&mut pieces, |_| {}), Err(Error::Invalid(_))));
    }
    let mut job = Job::read("1 1 9 1 2 3 3\n#".as_bytes(), &Settings::default()).unwrap();
    assert!(matches!(job.run(&mut [0; 3][..], |_| {}), Err(Error::Io(_))));
    assert!(matches!(job.run(Vec::new(), |_| {}), Err(Error::Invalid(_))));
}

#[test]
fn rows_that_are_read_in_pieces_may_be_untidy_but_not_wrong() {
    const PIECE: usize = 1 << 18;
    for width in [PIECE - 1, PIECE, PIECE + 1, 2 * PIECE] {
        let row = "#..".repeat(width)[..width].to_owned();
        let job = |rows: [&str; 2]| format!("{width} 2 1 1 2 3 3\n{}", rows.concat());
        let tidy = job([&format!("{row}\n"); 2].map(String::as_str));
        let untidy = job([&format!(" \t {row}  \r\n \r\n"), &row]);
        assert!(crate::common::written(&crate::common::read(untidy), lifeleap::Format::Contest) == tidy, "{width}");
        let refusal = crate::common::refusal(job([&format!("{row} #\n"), &row]));
        assert!(refusal.contains(&format!("line 2, column {}: ' ' is not a cell", width + 1)), "{refusal}");
    }
}
