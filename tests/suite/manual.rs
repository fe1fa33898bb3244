//! The commands in the README and the manual print and draw what those pages show, and their links lead somewhere.

use crate::pictures::Image;
use std::path::{Path, PathBuf};
use std::{env, fs, os};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.is_file()).chain([Path::new(ROOT).join("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

/// Returns each command of a page's `console` blocks, with the output that follows it.
fn examples(page: &str) -> Vec<(&str, String)> {
    let mut examples: Vec<(&str, String)> = Vec::new();
    for line in page.split("```console\n").skip(1).flat_map(|rest| rest.split_once("```").unwrap().0.lines()) {
        match line.strip_prefix("$ ") {
            Some(command) => examples.push((command, String::new())),
            None => examples.last_mut().unwrap().1 += &format!("{line}\n"),
        }
    }
    examples
}

#[test]
fn the_manual_shows_what_its_commands_print_and_draw() {
    let programs = Path::new(env!("CARGO_BIN_EXE_lifeleap")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    let mut compared_pictures = Vec::new();
    for (_, page) in pages() {
        let folder = tempfile::tempdir().unwrap();
        os::unix::fs::symlink(Path::new(ROOT).join("examples"), folder.path().join("examples")).unwrap();
        for (command, output) in examples(&page) {
            let mut shell = assert_cmd::Command::new("sh");
            let ran = shell.args(["-c", command]).current_dir(&folder).env("PATH", &path).assert();
            ran.append_context("command", command.to_owned()).success().stdout(output);
        }
        for name in ["acorn.png", "r-pentomino.png"].into_iter().filter(|name| page.contains(&format!("images/{name}")))
        {
            let pixels = |folder: &Path| Image::of_png(&fs::read(folder.join(name)).unwrap()).pixels;
            assert!(pixels(folder.path()) == pixels(&Path::new(ROOT).join("docs/images")), "{name}");
            compared_pictures.push(name);
        }
    }
    assert_eq!(compared_pictures.len(), 2);
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let anchor_of = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    for (path, page) in pages() {
        let prose = page.split("```").step_by(2).flat_map(|text| text.split("](").skip(1));
        for link in prose.map(|rest| rest.split_once(')').unwrap().0).filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading =
                |text: String| text.lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor);
            let is_there = target.exists() && (anchor.is_empty() || has_heading(fs::read_to_string(target).unwrap()));
            assert!(is_there, "{} links to {link}", path.display());
        }
    }
}
