//! What many tests use: settings, reading and writing, random two-state rules, and conversions to and from the oracle's
//! boards.

use crate::naive::Board;
use base64::Engine as _;
use fastrand::Rng;
use flate2::{Compression, write::GzEncoder};
use lifeleap::stats::{Method, Stats};
use lifeleap::{Engine, Format, Isa, Pattern, Settings};
use std::collections::BTreeSet;
use std::io::{Cursor, Write};

pub type Cells = BTreeSet<(i64, i64)>;

pub const ENGINES: [Engine; 5] = [Engine::Hashlife, Engine::Streamlife, Engine::Dense, Engine::Tiles, Engine::Auto];
pub const GLIDER: &str = "x = 3, y = 3\nbo$2bo$3o!";

/// Returns the default settings, after `change`.
pub fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    change(&mut settings);
    settings
}

pub fn every_engine_and_isa() -> impl Iterator<Item = Settings> {
    ENGINES
        .into_iter()
        .flat_map(|engine| Isa::available().map(move |isa| settings(|all| (all.engine, all.isa) = (engine, isa))))
}

/// Asserts that `engine` took every step that was not part of a skipped cycle. StreamLife may leave some jumps to
/// Hashlife, and `Auto` may use any engine.
pub fn assert_ran(engine: Engine, stats: &Stats) {
    let used = stats.engines.iter().map(|used| used.engine).filter(|&method| method != Method::Cycle);
    let names: Vec<String> = used.map(|method| format!("{method:?}")).collect();
    let is_own = |name: &String| *name == format!("{engine:?}") || engine == Engine::Streamlife && name == "Hashlife";
    assert!(engine == Engine::Auto || !names.is_empty() && names.iter().all(is_own), "{engine:?} ran as {names:?}");
}

pub fn steps_of(stats: &Stats, method: Method) -> u64 {
    stats.engines.iter().find(|used| used.engine == method).map_or(0, |used| used.steps.parse().unwrap())
}

pub fn read(text: impl AsRef<[u8]>) -> Pattern {
    Pattern::read(text.as_ref(), &Settings::default())
        .unwrap_or_else(|error| panic!("{error}:\n{}", String::from_utf8_lossy(text.as_ref())))
}

/// Returns the message with which reading `text` fails.
pub fn refusal(text: impl AsRef<[u8]>) -> String {
    Pattern::read(text.as_ref(), &Settings::default()).unwrap_err().to_string()
}

pub fn written(pattern: &Pattern, format: Format) -> String {
    let mut text = Vec::new();
    pattern.write(&mut text, format).unwrap();
    String::from_utf8(text).unwrap()
}

pub fn example(name: &str) -> Pattern {
    Pattern::load(format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR")), &Settings::default()).unwrap()
}

pub fn cells_of(pattern: &Pattern) -> Cells {
    let cell = |line: &str| line.split_once(' ').map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap())).unwrap();
    let mut text = Vec::new();
    pattern.write(&mut text, Format::Life106).unwrap();
    String::from_utf8_lossy(&text).lines().filter(|line| !line.starts_with('#')).map(cell).collect()
}

/// Returns the cells that differ from `background`, with the board centred on the origin as a finite grid is.
pub fn centred(board: &Board, background: bool) -> Cells {
    let all = (0..board.width).flat_map(|x| (0..board.height).map(move |y| (x, y)));
    let place = |(x, y): (usize, usize)| (x as i64 - board.width as i64 / 2, y as i64 - board.height as i64 / 2);
    all.filter(|&(x, y)| board.get(x, y) != background).map(place).collect()
}

/// Returns an RLE of `board`, with no run counts, centred on the origin.
pub fn rle_of(board: &Board, rule: &str) -> String {
    let (width, height, body) =
        (board.width, board.height, board.text().replace('.', "b").replace('#', "o").replace('\n', "$\n"));
    format!("#CXRLE Pos=-{},-{}\nx = {width}, y = {height}, rule = {rule}\n{body}!\n", width / 2, height / 2)
}

/// A two-state rule on 3 x 3 cells: its spelling, and its outcome for each neighbourhood read as a binary number.
pub struct TwoStateRule {
    pub spelling: String,
    pub outcomes: Vec<bool>,
}

impl TwoStateRule {
    /// Returns a totalistic rule on one of the three neighbourhoods, or an arbitrary table. About a third of them have
    /// B0.
    pub fn random(random: &mut Rng) -> Self {
        let Some(&(suffix, mask)) = [("", 0o757), ("", 0o757), ("H", 0o653), ("V", 0o252)].get(random.usize(..5))
        else {
            // Half of these tables are a totalistic rule with only a few exceptions.
            let (odds, sums) = (random.choice([3, 30]).unwrap(), random.u32(..));
            let outcomes: Vec<bool> = (0..512u32)
                .map(|cells| (sums >> (cells.count_ones() + (cells & 16)) & 1 == 1) != (random.u8(..odds) == 0))
                .collect();
            let bytes: Vec<u8> =
                outcomes.chunks(8).map(|bits| bits.iter().fold(0, |byte, &bit| byte << 1 | u8::from(bit))).collect();
            return Self {
                spelling: format!("MAP{}", base64::engine::general_purpose::STANDARD_NO_PAD.encode(bytes)),
                outcomes,
            };
        };
        let [birth, survival]: [String; 2] = [3, 2].map(|odds| {
            (0..=u32::count_ones(mask)).filter(|_| random.u8(..odds) == 0).map(|count| count.to_string()).collect()
        });
        let lives = |cells: u32| {
            if cells & 16 == 0 { &birth } else { &survival }.contains(&(cells & mask).count_ones().to_string())
        };
        Self { outcomes: (0..512).map(lives).collect(), spelling: format!("B{birth}/S{survival}{suffix}") }
    }

    /// Returns an arbitrary table over the hexagonal or the von Neumann neighbourhood, which has a shorter spelling.
    pub fn short_map(random: &mut Rng) -> Self {
        let mask: usize = random.choice([0o673, 0o272]).unwrap();
        let bytes = Vec::from_iter((0..1 << mask.count_ones() >> 3).map(|_| random.u8(..)));
        let lives = |cells: usize| {
            let index =
                (0..9).rev().filter(|bit| mask >> bit & 1 == 1).fold(0, |index, bit| 2 * index + (cells >> bit & 1));
            bytes[index / 8] >> (7 - index % 8) & 1 == 1
        };
        let spelling = format!("MAP{}", base64::engine::general_purpose::STANDARD_NO_PAD.encode(&bytes));
        Self { outcomes: (0..512).map(lives).collect(), spelling }
    }

    pub fn lives(&self, cells: [[bool; 3]; 3]) -> bool {
        self.outcomes[cells.as_flattened().iter().fold(0, |index, &alive| 2 * index + usize::from(alive))]
    }

    /// Returns a mask of the neighbours that the rule looks at, with the same bits as an index into `outcomes`.
    pub fn neighbourhood(&self) -> u32 {
        match self.spelling.as_bytes() {
            [b'B', .., b'H'] => 0o653,
            [b'B', .., b'V'] => 0o252,
            [b'M', b'A', b'P', table @ ..] if table.len() == 22 => 0o653,
            [b'M', b'A', b'P', table @ ..] if table.len() == 6 => 0o252,
            _ => 0o757,
        }
    }

    /// Returns whether empty space is alive at `generation`.
    pub fn background(&self, generation: u64) -> bool {
        self.outcomes[0] && (self.outcomes[511] || generation % 2 == 1)
    }
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

pub fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn glider_at(x: i64, y: i64) -> Cells {
    [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].into_iter().map(|(dx, dy)| (x + dx, y + dy)).collect()
}
