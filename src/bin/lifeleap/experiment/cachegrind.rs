//! Runs a program under valgrind's cachegrind, which simulates caches. It counts misses on machines that have no
//! hardware counters.

use bytesize::ByteSize;
use serde::Serialize;
use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::process::Command;
use std::str::FromStr;

/// The caches to simulate: the first-level data cache, and the last-level cache. Valgrind chooses any that is `None`.
pub struct Cachegrind(pub [Option<CacheGeometry>; 2]);

/// The size and shape of a set-associative cache.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CacheGeometry {
    pub bytes: u64,
    /// The number of lines in each set.
    ways: u64,
    line_bytes: u64,
}

/// What cachegrind reports about the first-level data cache and the last-level cache.
#[derive(Debug, PartialEq)]
pub struct Profile {
    pub caches: [CacheGeometry; 2],
    /// The misses of data in each cache, with reads and writes added together.
    pub misses: [u64; 2],
}

impl CacheGeometry {
    /// Returns a cache of about `bytes` that valgrind accepts, with lines of 64 bytes and 8 to 15 ways. This is used
    /// since valgrind's own guess at the last-level cache may be that of the whole package.
    pub fn like(bytes: u64) -> Option<Self> {
        let way_bytes = 64 << (bytes / 64 / 8).checked_ilog2()?;
        Some(Self { bytes: bytes / way_bytes * way_bytes, ways: bytes / way_bytes, line_bytes: 64 })
    }
}

impl Cachegrind {
    /// About how many times slower a run is under cachegrind.
    pub const SLOWDOWN: u32 = 50;

    pub fn is_installed() -> bool {
        Command::new("valgrind").arg("--version").output().is_ok()
    }

    /// Returns a command that runs `program` under cachegrind, and writes the counts to the file `profile`.
    pub fn command(&self, program: &Path, profile: &Path) -> Command {
        let (mut command, mut output) = (Command::new("valgrind"), OsString::from("--cachegrind-out-file="));
        output.push(profile);
        command.args(["--quiet", "--vgdb=no", "--tool=cachegrind", "--cache-sim=yes"]).arg(output);
        command.args(["D1", "LL"].iter().zip(self.0).filter_map(|(name, cache)| Some(format!("--{name}={}", cache?))));
        command.arg(program);
        command
    }
}

impl Profile {
    /// Parses the `text` of cachegrind's file, in which one line names the events and another counts them.
    pub fn parse(text: &str) -> Option<Self> {
        let line = |start| text.lines().find_map(|line| line.strip_prefix(start));
        let count = |wanted: &str| {
            let mut events = line("events:")?.split_whitespace().zip(line("summary:")?.split_whitespace());
            events.find(|&(event, _)| event == wanted)?.1.parse::<u64>().ok()
        };
        let cache = |start| {
            // A direct-mapped cache has no number of ways.
            let mut numbers = line(start)?.split([' ', '-']).filter_map(|word| word.parse().ok());
            Some(CacheGeometry {
                bytes: numbers.next()?,
                line_bytes: numbers.next()?,
                ways: numbers.next().unwrap_or(1),
            })
        };
        Some(Self {
            caches: [cache("desc: D1 cache:")?, cache("desc: LL cache:")?],
            misses: [count("D1mr")? + count("D1mw")?, count("DLmr")? + count("DLmw")?],
        })
    }
}

/// Writes the cache as valgrind's options take it.
impl fmt::Display for CacheGeometry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{},{},{}", self.bytes, self.ways, self.line_bytes)
    }
}

impl FromStr for CacheGeometry {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "give a size, and perhaps the ways and the bytes of a line, such as 1MiB or 48KiB,12,64";
        let (size, ways, line_bytes) = match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
            [size] => (size, "8", "64"),
            [size, ways] => (size, ways, "64"),
            [size, ways, line_bytes] => (size, ways, line_bytes),
            _ => return Err(FORM),
        };
        let [ways, line_bytes] =
            [ways, line_bytes].map(|number| number.parse::<u32>().map(u64::from).map_err(|_| FORM));
        let (bytes, ways, line_bytes) = (size.parse::<ByteSize>().map_err(|_| FORM)?.as_u64(), ways?, line_bytes?);
        let set_bytes = ways * line_bytes;
        if !line_bytes.is_power_of_two() || line_bytes < 32 {
            Err("a line must be a power of two, of at least 32 bytes")
        } else if bytes <= line_bytes || bytes > 1 << 30 {
            Err("a cache must have more than one line, and at most 1GiB")
        } else if !bytes.is_multiple_of(set_bytes) || !(bytes / set_bytes).is_power_of_two() {
            Err("the size must be the ways times the line times a power of two, as in 48KiB,12,64")
        } else {
            Ok(Self { bytes, ways, line_bytes })
        }
    }
}

#[test]
fn a_profile_has_its_caches_and_adds_reads_and_writes() {
    let text = "desc: D1 cache:         49152 B, 64 B, 12-way associative
desc: LL cache:         1048576 B, 128 B, direct-mapped
events: Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw\n1 2 3\nsummary: 900 1 1 500 40 7 300 20 2\n";
    let caches = ["48KiB,12", "1MiB,1,128"].map(|cache| cache.parse().unwrap());
    assert_eq!(Profile::parse(text), Some(Profile { caches, misses: [60, 9] }));
    assert_eq!(CacheGeometry::like(48 << 10), Some(caches[0]));
    assert_eq!(CacheGeometry::like(33_750 << 10), "32MiB,8".parse().ok());
    for wrong in ["48KiB", "1MiB,0", "1MiB,8,48", "64,1,64", "2GiB", "1MiB,8,64,1", ""] {
        assert!(wrong.parse::<CacheGeometry>().is_err(), "{wrong}");
    }
}
