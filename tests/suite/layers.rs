//! The folders of `src` depend on each other in one direction only, as `docs/architecture.md` says.

use std::fs;
use std::path::Path;

/// Returns the code of every Rust file under `folder`, without its comments and its tests.
fn code_in(folder: &Path) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let code_of = |path: &Path| match path.extension() {
        _ if path.file_stem().is_some_and(|name| name == "tests") => String::new(),
        None => code_in(path),
        Some(extension) if extension == "rs" => {
            let text = fs::read_to_string(path).unwrap();
            text.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
        }
        Some(_) => String::new(),
    };
    paths.map(|path| code_of(&path)).collect()
}

#[test]
fn each_folder_uses_only_those_above_it_and_no_engine_knows_another() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let rows = include_str!("../../docs/architecture.md").lines().filter_map(|line| line.strip_prefix("| [`"));
    let folders = Vec::from_iter(rows.map(|row| row.split_once("/`").unwrap().0));
    let count_of_folders =
        fs::read_dir(&source).unwrap().filter(|entry| entry.as_ref().unwrap().path().is_dir()).count();
    assert_eq!(folders.len(), count_of_folders);
    for (index, folder) in folders.iter().enumerate().take_while(|(_, folder)| **folder != "bin") {
        let code = code_in(&source.join(folder));
        for later in &folders[index + 1..] {
            assert!(!code.contains(&format!("crate::{later}::")), "{folder} uses {later}");
        }
    }
    for engine in ["hashlife", "dense", "tiles", "islands", "gpu"] {
        let code = code_in(&source.join("engines").join(engine));
        assert!(code.split("crate::engines::").skip(1).all(|path| path.starts_with(engine)), "{engine}");
    }
}
