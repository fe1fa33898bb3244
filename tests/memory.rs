//! Checks the memory limit by counting every allocation. These tests are a program of their own, since an allocator
//! serves the whole process, and for the same reason they run one at a time.
#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

use fastrand::Rng;
use lifeleap::contest::Job;
use lifeleap::{
    BigUint, Canvas, Engine, Error, Format, Pattern, Rect, Rule, Schedule, Settings, Size, Topology, Transform,
};
use std::alloc::{GlobalAlloc, Layout, System};
use std::fmt::Write;
use std::io::sink;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

const MIB: usize = 1 << 20;
/// How far allocations may pass the limit. A process may pass it by 16 MiB, and the program itself needs the rest of
/// that.
const ALLOWED_OVER: usize = 8 * MIB;
/// Only the node store's arenas have this alignment. They reserve addresses ahead, so only their resident pages count.
const ARENA_ALIGNMENT: usize = 2 * MIB;
const PAGE: usize = 4096;
/// The peak is sampled each time that this many more bytes have been allocated outside the arenas.
const BYTES_PER_SAMPLE: usize = 128 << 10;

/// The bytes that are allocated now, outside the arenas.
static HEAP: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);
static SINCE_SAMPLE: AtomicUsize = AtomicUsize::new(0);
/// The address and the size of each arena. Free entries are zeros.
static ARENAS: Mutex<[(usize, usize); 64]> = Mutex::new([(0, 0); 64]);
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// Raises `PEAK` to the memory that is in use now: the heap, and the resident pages of the arenas.
fn sample_peak() {
    let (arenas, mut flags) = (ARENAS.lock().unwrap(), [0u8; 1024]);
    let stretches = arenas.iter().flat_map(|&(start, size)| {
        (start..start + size).step_by(1024 * PAGE).map(move |at| (at, (start + size - at).min(1024 * PAGE)))
    });
    let resident = stretches.map(|(start, size)| {
        flags.fill(0);
        // SAFETY: the range is mapped, and there is a flag for each of its pages.
        unsafe { libc::mincore(start as *mut _, size, flags.as_mut_ptr()) };
        flags.iter().filter(|&&flag| flag & 1 == 1).count() * PAGE
    });
    PEAK.fetch_max(resident.sum::<usize>() + HEAP.load(Relaxed), Relaxed);
}

/// Records that `old` bytes of the heap were freed, and `new` bytes allocated.
fn count(old: usize, new: usize) {
    HEAP.fetch_add(new.wrapping_sub(old), Relaxed);
    if SINCE_SAMPLE.fetch_add(new, Relaxed) + new >= BYTES_PER_SAMPLE {
        SINCE_SAMPLE.store(0, Relaxed);
        sample_peak();
    }
}

fn replace_arena(old: usize, new: (usize, usize)) {
    *ARENAS.lock().unwrap().iter_mut().find(|arena| arena.0 == old).unwrap() = new;
}

// SAFETY: every call goes on to the system's allocator as it came, and nothing here allocates.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        let block = unsafe { System.alloc(layout) };
        if layout.align() == ARENA_ALIGNMENT && !block.is_null() {
            // SAFETY: the block is new and starts a page. Earlier tests may have left its pages resident.
            unsafe { libc::madvise(block.cast(), layout.size() / PAGE * PAGE, libc::MADV_DONTNEED) };
            replace_arena(0, (block as usize, layout.size()));
        } else if !block.is_null() {
            count(0, layout.size());
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if layout.align() == ARENA_ALIGNMENT {
            sample_peak();
            replace_arena(block as usize, (0, 0));
        } else {
            count(layout.size(), 0);
        }
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Waits until no other test is running, and keeps the others waiting until the guard is dropped.
fn run_alone() -> MutexGuard<'static, ()> {
    ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `job` under a memory limit of `cap`, asserts that it kept to the limit, and returns whether it finished.
fn finishes_within(
    cap: usize,
    engine: Engine,
    what: &str,
    job: impl FnOnce(&Settings) -> lifeleap::Result<()>,
) -> bool {
    let mut settings = Settings::default();
    (settings.max_memory, settings.engine) = (Some(cap as u64), engine);
    PEAK.store(0, Relaxed);
    sample_peak();
    let before = PEAK.load(Relaxed);
    let outcome = job(&settings);
    let peak = PEAK.load(Relaxed) - before;
    assert!(peak <= cap + ALLOWED_OVER, "{what} on {engine:?} took {peak} bytes under a cap of {cap}");
    assert!(matches!(outcome, Ok(()) | Err(Error::OutOfMemory { .. })), "{what}: {outcome:?}");
    outcome.is_ok()
}

/// Returns the text of a contest job that is empty but for a square soup, of side `patch`, in its corner.
fn contest([width, height]: [usize; 2], rest_of_header: &str, patch: usize, random: &mut Rng) -> Vec<u8> {
    let mut text = format!("{width} {height} {rest_of_header}\n").into_bytes();
    for y in 0..height {
        let end = text.len() + width;
        text.extend((0..if y < patch { width.min(patch) } else { 0 }).map(|_| if random.bool() { b'#' } else { b'.' }));
        text.resize(end, b'.');
        text.push(b'\n');
    }
    text
}

fn run_contest(text: &[u8], settings: &Settings) -> lifeleap::Result<()> {
    let outcome = Job::read(text, settings)?.run(sink(), |_| {});
    assert!(outcome.is_ok() || settings.engine != Engine::Auto, "it was not refused beforehand: {outcome:?}");
    outcome
}

/// Reads a pattern, asks what the command `info` asks during a run of `steps`, and writes the result.
fn describe(text: &[u8], steps: u64, settings: &Settings) -> lifeleap::Result<()> {
    let mut pattern = Pattern::read(text, settings)?;
    let outcome = pattern.for_each_frame(Schedule::every(steps / 3 + 1, steps)?, |frame| {
        assert_eq!(frame.population() == BigUint::ZERO, frame.bounds().is_none());
        Ok(())
    });
    // What has been reached can be saved, even if memory has run out.
    let format = if pattern.automaton().species().is_empty() { Format::Rle } else { Format::World };
    let saved = pattern.write(sink(), format);
    assert!(matches!(saved, Ok(()) | Err(Error::TooLarge(_))), "{saved:?}");
    pattern.write(sink(), Format::Macrocell).unwrap();
    pattern.fingerprint();
    outcome
}

/// Returns a macrocell file of a tall tree. Each level has up to `width` nodes, and uses all those of the level below.
fn tall_tree(levels: usize, width: usize, random: &mut Rng) -> String {
    let mut text = String::from("[M2]\n");
    let count = |level: usize| width.min(4usize.saturating_pow((3 + levels - level) as u32));
    for _ in 0..count(3) {
        let row = |_| (0..8).map(|_| if random.bool() { '*' } else { '.' }).chain(['$']).collect::<String>();
        text.extend((0..8).map(row).chain(["\n".into()]));
    }
    let mut first = 1;
    for level in 4..4 + levels {
        let mut parts = Vec::from_iter((first..first + count(level - 1)).cycle().take(4 * count(level)));
        random.shuffle(&mut parts);
        parts.as_chunks().0.iter().for_each(|[a, b, c, d]| writeln!(text, "{level} {a} {b} {c} {d}").unwrap());
        first += count(level - 1);
    }
    text
}

/// Returns a world file with a soup of `species` species, each of whose lists of births has `births` entries.
fn world(species: usize, births: usize, [width, height]: [usize; 2]) -> String {
    let one = |index| {
        let births = "3,".repeat(births);
        format!("[[species]]\nname = 's{index}'\nneighbourhood = 'moore 1'\nsurvival = [2, 3]\nbirth = [{births}]\n")
    };
    let field = format!("[field]\nwidth = {width}\nheight = {height}\nsoup = {{ density = 0.5 }}");
    format!("version = 1\n{}{field}", (0..species).map(one).collect::<String>())
}

/// Returns the text of a soup, which is made without any memory limit.
fn soup(rule: &str, topology: Topology, [width, height]: [usize; 2], format: Format) -> Vec<u8> {
    let (mut pattern, mut text) =
        (Pattern::new(rule.parse().unwrap(), topology, &Settings::default()).unwrap(), vec![]);
    pattern.fill_randomly(&Size::new(width as u64, height as u64).unwrap().rect(), 0.3, 1).unwrap();
    pattern.write(&mut text, format).map(|()| text).unwrap()
}

fn fill([width, height]: [usize; 2], settings: &Settings) -> lifeleap::Result<()> {
    let mut pattern = Pattern::new(Rule::life(), Topology::Plane, settings)?;
    pattern.fill_randomly(&Rect::new(3, -5, width, height), 0.5, 1)?;
    pattern.population();
    Ok(())
}

#[test]
fn thin_chaotic_and_sparse_contest_jobs_finish_within_their_caps() {
    let (_guard, random) = (run_alone(), &mut Rng::with_seed(0));
    for (sides, header, patch, cap) in [
        ([10_000_000, 1], "9 4 2 3 3", usize::MAX, 11),
        ([1, 500_000], "99 40 2 3 3", usize::MAX, 8),
        ([2000, 2000], "1000000 1000000 3 4 1", usize::MAX, 6),
        ([10_000, 10_000], "1000 1000 2 3 3", 9, 64),
        ([10_000, 10_000], "1000 1000 2 3 3", 9, 26),
    ] {
        let (text, what) = (contest(sides, header, patch, random), format!("{sides:?} {header}"));
        assert!(finishes_within(cap * MIB, Engine::Auto, &what, |settings| run_contest(&text, settings)), "{what}");
    }
}

#[test]
fn high_trees_are_described_within_their_caps() {
    let (_guard, mut far_gun) = (run_alone(), Vec::new());
    let mut gun = Pattern::read(&include_bytes!("../examples/gosper-gun.rle")[..], &Settings::default()).unwrap();
    gun.advance(BigUint::from(1u32) << 4095).and_then(|()| gun.write(&mut far_gun, Format::Macrocell)).unwrap();
    drop(gun);
    assert!(finishes_within(8 * MIB, Engine::Auto, "the gun", |settings| describe(&far_gun, 0, settings)));
    // The limit has room for the gun's cells, but for too few results ever to finish a step.
    assert!(!finishes_within(8 * MIB, Engine::Auto, "a step", |settings| Pattern::read(&far_gun[..], settings)?
        .advance(1u32)));
    let text = tall_tree(1000, 30, &mut Rng::with_seed(0));
    assert!(finishes_within(64 * MIB, Engine::Auto, "a tower", |settings| describe(text.as_bytes(), 0, settings)));
}

#[test]
fn long_lists_comments_and_soups_fit_or_are_refused() {
    let (_guard, list) = (run_alone(), world(1, 2_000_000, [9, 9]));
    let fits = |cap, what, text: &str| {
        finishes_within(cap, Engine::Auto, what, |settings| describe(text.as_bytes(), 0, settings))
    };
    assert!(fits(16 * MIB, "a list", &list));
    assert!(!fits(16 * MIB, "a list that cannot be thinned", &list.replace("3,", "+3,")));
    assert!(fits(MIB, "blank lines", &(world(1, 1, [9, 9]) + &"\n".repeat(400_000))));
    let comments = |count, length| format!("#C {}\n", "z".repeat(length)).repeat(count) + "o!";
    assert!(
        fits(4 * MIB, "empty comments", &comments(600_000, 0)) && fits(4 * MIB, "comments", &comments(100_000, 70))
    );
    assert!(!fits(MIB, "long comments", &comments(3000, 5000)));
    assert!(finishes_within(26 * MIB, Engine::Auto, "a soup", |settings| fill([10_000; 2], settings)));
    assert!(!finishes_within(4 * MIB, Engine::Auto, "a soup", |settings| fill([10_000; 2], settings)));
}

#[test]
fn more_states_and_longer_ranges_keep_to_their_caps() {
    let (_guard, mut outcomes) = (run_alone(), [0; 2]);
    for (rule, side) in [("/2/9", 2000u32), ("JvN29:K1500*,1500", 1500), ("R40,C0,S900-2500,B900-1500", 2500)] {
        let (mut soup, mut text) = (
            Pattern::read(format!("x = 0, y = 0, rule = {rule}\n!").as_bytes(), &Settings::default()).unwrap(),
            vec![],
        );
        soup.fill_randomly(&Size::new(side.into(), side.into()).unwrap().rect(), 0.3, 1).unwrap();
        soup.write(&mut text, Format::Rle).unwrap();
        drop(soup);
        for (cap, engine) in [3, 12, 48].into_iter().flat_map(|cap| [(cap, Engine::Auto), (cap, Engine::Hashlife)]) {
            if engine == Engine::Auto || !rule.starts_with('R') {
                outcomes
                    [usize::from(finishes_within(cap * MIB, engine, rule, |settings| describe(&text, 3, settings)))] +=
                    1;
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 2), "refused, finished: {outcomes:?}");
}

#[test]
fn a_pattern_of_a_quarter_of_the_cap_is_written_and_read_in_every_format() {
    let (_guard, all) = (run_alone(), Settings::default());
    let file = tempfile::NamedTempFile::new().unwrap();
    let torus = Topology::Torus(Size::new(2800, 2800).unwrap());
    let life = soup("B3/S23", torus, [2800; 2], Format::Rle);
    let mut brain = Pattern::read(&b"x = 0, y = 0, rule = /2/4\n!"[..], &all).unwrap();
    let mut many_states = Vec::new();
    brain.fill_randomly(&Rect::new(0, 0, 2000u32, 2000u32), 0.5, 1).unwrap();
    brain.write(&mut many_states, Format::Rle).unwrap();
    let species = world(3, 1, [1600; 2]).into_bytes();
    let formats = [Format::Macrocell, Format::Plaintext, Format::Life105, Format::Life106, Format::Contest];
    let more = [(&many_states, Format::Macrocell), (&species, Format::World), (&species, Format::Macrocell)];
    for (text, format) in formats.map(|format| (&life, format)).into_iter().chain(more) {
        let expected = Pattern::read(&text[..], &all).unwrap().fingerprint();
        let is_done = finishes_within(4 * MIB, Engine::Auto, &format!("{format:?}"), |settings| {
            Pattern::read(&text[..], settings)?.write(std::fs::File::create(&file)?, format)?;
            assert_eq!(Pattern::load(&file, settings)?.fingerprint(), expected, "{format:?}");
            Ok(())
        });
        assert!(is_done, "{format:?}");
    }
}

/// Each pattern has a small tree, but its bitmap, or a list of the squares in one of its rows, would pass the limit.
#[test]
fn wide_and_empty_patterns_are_written_and_read_in_every_format() {
    let (_guard, all) = (run_alone(), Settings::default());
    let file = tempfile::NamedTempFile::new().unwrap();
    let repeating = |rule: &str, units: [&str; 2]| {
        format!("x = 0, y = 0, rule = {rule}\n{}!", units.map(|unit| unit.repeat(100_000)).join("$"))
    };
    let wide = repeating("B3/S23:T9000000,2", ["2o88b", "41bo48b"]);
    let many_states = repeating("/2/4", ["AB88.", "41.C48."]);
    let empty = "x = 3, y = 3, rule = B3/S23:T9000,9000\nbo$2bo$3o!".to_owned();
    let species = world(3, 1, [90_000; 2]).replace("soup = { density = 0.5 }", "rle = 'AB$80000$70000.C!'");
    let formats = [Format::Rle, Format::Plaintext, Format::Life105, Format::Life106, Format::Contest];
    let more = [(&empty, Format::Contest), (&many_states, Format::Rle), (&species, Format::World)];
    for (text, format) in formats.map(|format| (&wide, format)).into_iter().chain(more) {
        let (expected, mut roomy) = (Pattern::read(text.as_bytes(), &all).unwrap(), Vec::new());
        expected.write(&mut roomy, format).unwrap();
        let is_done = finishes_within(MIB, Engine::Auto, &format!("{format:?}"), |settings| {
            Pattern::read(text.as_bytes(), settings)?.write(std::fs::File::create(&file)?, format)?;
            assert_eq!(Pattern::load(&file, settings)?.fingerprint(), expected.fingerprint(), "{format:?}");
            Ok(())
        });
        // Only Life 1.05 may cut a pattern into other blocks.
        assert!(is_done && (std::fs::read(&file).unwrap() == roomy) != (format == Format::Life105), "{format:?}");
    }
}

#[test]
fn a_zip_file_and_a_frame_may_be_larger_than_the_cap() {
    let (_guard, file) = (run_alone(), tempfile::NamedTempFile::new().unwrap());
    let mut archive = zip::ZipWriter::new(file.as_file());
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in [("help.html", &vec![b'?'; 12 * MIB][..]), ("glider.rle", b"bo$2bo$3o!")] {
        archive.start_file(name, stored).unwrap();
        std::io::Write::write_all(&mut archive, bytes).unwrap();
    }
    archive.finish().unwrap();
    assert!(finishes_within(MIB, Engine::Auto, "a glider", |settings| {
        let (glider, streamed) = (Pattern::load(&file, settings)?, Pattern::read(file.reopen()?, settings)?);
        assert!(glider == streamed && glider.population() == 5u32.into());
        let (canvas, snapshot) = (Canvas::sized(&Rect::new(0, 0, 3u32, 3u32), 3500, 3500)?, glider.snapshot()?);
        let mut animation = canvas.animation(&snapshot, 1.0, sink())?;
        animation.add(&snapshot).and_then(|()| animation.finish())
    }));
}

#[test]
fn a_period_search_restores_its_pattern_though_others_have_taken_its_memory() {
    let (_guard, mut settings) = (run_alone(), Settings::default());
    (settings.max_memory, settings.engine) = (Some(8 * MIB as u64), Engine::Hashlife);
    let settings = settings.sharing_memory();
    let [mut crowd, mut other] = [(); 2].map(|()| Pattern::new(Rule::life(), Topology::Plane, &settings).unwrap());
    // Nearly all of this dense soup dies in the first step, which frees its memory for others to take.
    crowd.fill_randomly(&Rect::new(0, 0, 2800u32, 2800u32), 0.93, 1).unwrap();
    other.fill_randomly(&Rect::new(0, 0, 300u32, 300u32), 0.5, 1).unwrap();
    let (before, mut snapshots) = (crowd.fingerprint(), Vec::new());
    let outcome = crowd.period(100u32, |_| snapshots.extend(std::iter::from_fn(|| other.snapshot().ok())));
    assert!(snapshots.len() > 100 && matches!(outcome, Ok(_) | Err(Error::OutOfMemory { .. })), "{outcome:?}");
    assert_eq!((crowd.fingerprint(), crowd.generation()), (before, &BigUint::ZERO));
    drop(snapshots);
    crowd.advance(1u32).unwrap();
}

#[test]
fn a_macrocell_file_repeats_nodes_only_when_memory_is_short() {
    let (_guard, half) = (run_alone(), soup("B3/S23", Topology::Plane, [4096; 2], Format::Rle));
    // The copy has other leaves than the original, but the same squares of 8 x 8.
    let original = Pattern::read(&half[..], &Settings::default()).unwrap();
    let both = original.combined(lifeleap::Operation::Or, &original.moved(0, 4096 + 8).unwrap()).unwrap();
    let (mut roomy, cramped) = (Vec::new(), tempfile::NamedTempFile::new().unwrap());
    both.write(&mut roomy, Format::Macrocell).unwrap();
    let rewrite =
        |settings: &Settings| Pattern::read(&roomy[..], settings)?.write(cramped.as_file(), Format::Macrocell);
    assert!(finishes_within(6 * MIB, Engine::Auto, "two soups", rewrite));
    assert!(cramped.as_file().metadata().unwrap().len() > roomy.len() as u64 * 3 / 2);
    assert!(Pattern::load(&cramped, &Settings::default()).unwrap() == both);
}

#[test]
fn all_the_work_on_a_pattern_is_within_its_cap() {
    type Work = fn(&mut Pattern) -> lifeleap::Result<()>;
    let (_guard, text) = (run_alone(), soup("B3/S23", Topology::Plane, [4000; 2], Format::Rle));
    let all: [(&str, Work); 6] = [
        ("period", |pattern| pattern.period(40u32, |_| {}).map(drop)),
        ("identify", |pattern| pattern.identify(70u32, |_| std::ops::ControlFlow::Continue(())).map(drop)),
        ("placement", |pattern| pattern.placement_on(pattern, &[Transform::Rcw, Transform::Identity]).map(drop)),
        ("find", |pattern| pattern.find(&"o!".parse()?, Transform::ALL)?.for_each_sorted(|_| Ok(()))),
        ("snapshots", |pattern| (0..6).map(|_| pattern.snapshot()).collect::<Result<Vec<_>, _>>().map(drop)),
        ("a picture", |pattern| {
            let canvas = Canvas::sized(&Rect::new(-3000, -3000, 4000u32, 4000u32), 4096, 4096)?;
            canvas.write_png(&pattern.snapshot()?, sink())
        }),
    ];
    let mut refusals = 0;
    for ((what, work), cap) in all.into_iter().flat_map(|work| [(work, 4), (work, 32)]) {
        let is_done = finishes_within(cap * MIB, Engine::Auto, what, |settings| {
            let mut pattern = Pattern::read(&text[..], settings)?;
            let (before, outcome) = (pattern.fingerprint(), work(&mut pattern));
            assert_eq!((pattern.fingerprint(), pattern.generation()), (before, &BigUint::ZERO), "{what}");
            outcome
        });
        assert!(is_done || cap == 4, "{what}");
        refusals += usize::from(!is_done);
    }
    assert!(refusals >= 3, "{refusals}");
}

#[test]
fn many_tiny_objects_or_one_huge_one_are_taken_apart_only_if_there_is_room() {
    let _guard = run_alone();
    for (rule, rows, side) in [("B3/S023", ["o2b", "b", "b"], 300), ("B3/S23", ["2ob", "2ob", "b"], 150)] {
        let rows = rows.iter().map(|row| row.repeat(side) + "$");
        let text = format!("x = 0, y = 0, rule = {rule}\n{}!", rows.collect::<String>().repeat(side));
        for (cap, objects) in [(12, 1), (80, side * side)] {
            assert!(finishes_within(cap * MIB, Engine::Auto, rule, |settings| {
                let mut pattern = Pattern::read(text.as_bytes(), settings)?;
                let found = pattern.identify(4u32, |_| std::ops::ControlFlow::Continue(()))?;
                assert_eq!((found.kind, found.objects.len()), (lifeleap::IdentityKind::Still, objects), "{rule}");
                assert_eq!(found.has_lacked_memory, objects == 1);
                Ok(())
            }));
        }
    }
}

#[test]
fn a_wide_still_life_with_a_small_tree_is_identified_within_a_small_cap() {
    let (_guard, row) = (run_alone(), "2o2b".repeat(800));
    let text = format!("x = 0, y = 0\n{}!", format!("{row}${row}3$").repeat(800));
    assert!(finishes_within(MIB, Engine::Auto, "blocks", |settings| {
        let found =
            Pattern::read(text.as_bytes(), settings)?.identify(99u32, |_| std::ops::ControlFlow::Continue(()))?;
        assert!(found.has_lacked_memory && found.apgcode.as_deref() == Some("ov_s2560000"));
        Ok(())
    }));
}

#[test]
fn patterns_that_share_a_cap_give_up_their_memos_for_each_other() {
    let (_guard, text) = (run_alone(), soup("B3/S23", Topology::Plane, [400; 2], Format::Rle));
    let mut expected = Pattern::read(&text[..], &Settings::default()).unwrap();
    expected.advance(2048u32).unwrap();
    assert!(finishes_within(8 * MIB, Engine::Hashlife, "four copies", |settings| {
        let first = Pattern::read(&text[..], &settings.clone().sharing_memory())?;
        let mut all = [first.try_clone()?, first.try_clone()?, first.try_clone()?, first];
        all[0].advance(2048u32)?;
        let collections = all[0].sample().collections;
        all[1..].iter_mut().try_for_each(|copy| copy.advance(2048u32))?;
        assert!(all[0].sample().collections > collections, "it was not asked to give way");
        assert!(all.iter().all(|copy| copy.fingerprint() == expected.fingerprint()));
        Ok(())
    }));
}

#[test]
fn random_jobs_keep_to_random_caps() {
    let (_guard, mut outcomes) = (run_alone(), [0; 2]);
    let seeds = std::env::var("LIFELEAP_SEEDS").map_or(48, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let random = &mut Rng::with_seed(seed);
        let cap = (MIB as f64 * (random.f64() * 7.0 - 2.0).exp2()) as usize;
        let engine = random
            .choice([Engine::Auto, Engine::Auto, Engine::Dense, Engine::Tiles, Engine::Hashlife, Engine::Streamlife])
            .unwrap();
        let (cells, short) = (random.usize(500_000..12_000_000), random.choice([1, 3, 70, 2000, 2000]).unwrap());
        let sides = if random.bool() { [cells / short, short] } else { [short, cells / short.max(8)] };
        let (what, steps) = (format!("seed {seed}"), random.u64(1..50));
        let size = Size::new(sides[0] as u64, sides[1] as u64).unwrap();
        let text = match seed % 6 {
            0 | 1 => {
                let rule = random.choice(["2 3 3", "3 4 1", "4 8 4", "2 3 0"]).unwrap();
                contest(sides, &format!("{steps} 20 {rule}"), random.choice([300, usize::MAX]).unwrap(), random)
            }
            2 => {
                let topology =
                    random.choice([Topology::Plane, Topology::Torus(size), Topology::Bounded(size)]).unwrap();
                let format =
                    random.choice([Format::Rle, Format::Macrocell, Format::Plaintext, Format::Life105]).unwrap();
                soup(random.choice(["B3/S23", "B2/S", "B03/S23"]).unwrap(), topology, sides, format)
            }
            3 => tall_tree(random.usize(20..600), random.usize(2..90), random).into_bytes(),
            4 => world(random.usize(2..9), random.usize(1..60_000), sides).into_bytes(),
            _ => Vec::new(),
        };
        let has_finished = match seed % 6 {
            0 => finishes_within(cap, engine, &what, |settings| run_contest(&text, settings)),
            1 | 2 => finishes_within(cap, engine, &what, |settings| describe(&text, steps, settings)),
            3 => finishes_within(cap, Engine::Auto, &what, |settings| describe(&text, 0, settings)),
            4 => finishes_within(cap, Engine::Auto, &what, |settings| describe(&text, 2, settings)),
            _ => finishes_within(cap, engine, &what, |settings| fill(sides.map(|side| 2 * side), settings)),
        };
        outcomes[usize::from(has_finished)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > seeds / 6), "refused, finished: {outcomes:?}");
}
