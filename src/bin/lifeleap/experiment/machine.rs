//! Describes the processor that a sweep runs on, from Linux's `/proc` and `/sys`. Elsewhere only the number of cores is
//! known.

use serde::Serialize;
use std::fs::read_to_string;
use std::path::Path;

#[derive(Serialize)]
pub struct Machine {
    pub name: Option<String>,
    pub cores: usize,
    /// The first core's data caches, starting with the smallest.
    pub caches: Vec<Cache>,
}

#[derive(Serialize)]
pub struct Cache {
    pub level: u32,
    pub bytes: u64,
}

impl Machine {
    pub fn here() -> Self {
        let facts = read_to_string("/proc/cpuinfo").unwrap_or_default();
        let name =
            facts.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim().into()));
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { name, cores, caches: caches(Path::new("/sys/devices/system/cpu/cpu0/cache")) }
    }
}

/// Reads the caches that sysfs lists in `directory`, other than the instruction cache.
fn caches(directory: &Path) -> Vec<Cache> {
    let cache = |entry: std::fs::DirEntry| {
        let fact = |name| read_to_string(entry.path().join(name)).ok().map(|text| text.trim().to_owned());
        fact("type").filter(|kind| kind != "Instruction")?;
        let kilobytes: u64 = fact("size")?.strip_suffix('K')?.parse().ok()?;
        Some(Cache { level: fact("level")?.parse().ok()?, bytes: kilobytes << 10 })
    };
    let mut caches: Vec<_> = directory.read_dir().into_iter().flatten().flatten().filter_map(cache).collect();
    caches.sort_by_key(|cache| cache.level);
    caches
}

#[test]
fn caches_are_read_in_order_without_that_of_instructions() {
    let root = tempfile::tempdir().unwrap();
    for (index, facts) in
        [["3", "Unified", "32768K"], ["1", "Instruction", "64K"], ["1", "Data", "48K"]].iter().enumerate()
    {
        let directory = root.path().join(format!("index{index}"));
        std::fs::create_dir(&directory).unwrap();
        for (name, fact) in ["level", "type", "size"].iter().zip(facts) {
            std::fs::write(directory.join(name), format!("{fact}\n")).unwrap();
        }
    }
    let found = Vec::from_iter(caches(root.path()).iter().map(|cache| (cache.level, cache.bytes)));
    assert_eq!(found, [(1, 48 << 10), (3, 32 << 20)]);
}
