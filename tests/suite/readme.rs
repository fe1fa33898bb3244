//! The README's commands give the answers and the picture that it shows.

use crate::pictures::Image;
use std::path::Path;
use std::{env, fs, os};

#[test]
fn the_readme_shows_what_its_commands_print_and_draw() {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    os::unix::fs::symlink(root.join("examples"), folder.path().join("examples")).unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_lifeleap")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    let (_, rest) = include_str!("../../README.md").split_once("```console\n$ ").unwrap();
    for entry in rest.split_once("```").unwrap().0.split("$ ") {
        let (command, answer) = entry.split_once('\n').unwrap();
        let mut shell = assert_cmd::Command::new("sh");
        shell.args(["-c", command]).current_dir(&folder).env("PATH", &path).assert().success().stdout(answer);
    }
    let pixels = |folder: &Path| Image::of_png(&fs::read(folder.join("acorn.png")).unwrap()).pixels;
    assert!(pixels(folder.path()) == pixels(&root.join("docs/images")));
}
