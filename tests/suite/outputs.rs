//! Tests the files that the command refuses to write: one that it has read only a part of, and one whose extension may
//! be a typing mistake.

use crate::cli_support::{lifeleap_in, messages};
use crate::common::{GLIDER, cells_of, glider_at, gzipped, read, zipped};
use lifeleap::{Format, Pattern, Settings};
use std::fs;

const TWO_PATTERNS: &str = "x = 3, y = 1\n3o!\nx = 1, y = 1\no!\n";

#[test]
fn a_file_that_was_not_read_whole_is_never_overwritten() {
    let world = "version = 1\n# Mine.\n[[species]]\nname = 'a'\nneighbourhood = 'x'\nsurvival = []\nbirth = []\n\
                 [field]\nrows = 'A'";
    let timeline = "[M2]\n#FRAMES 2 0 2^0\n***$\n4 0 0 0 1\n#FRAME 0 2\n*$*$*$\n4 0 0 0 3\n#FRAME 1 4\n";
    let files: [(&str, &[u8], &str); 10] = [
        ("f.rle", TWO_PATTERNS.as_bytes(), "a second pattern"),
        ("f.rle.gz", &gzipped(TWO_PATTERNS.as_bytes()), "a second pattern"),
        ("f.cells", b"!Name: a\nOOO\n!Name: b\nO\n", "a second pattern"),
        ("f.life", b"#Life 1.06\n0 0\n#Life 1.06\n9 9\n", "a second pattern"),
        ("f.mc", b"[M2]\n*$\n4 0 0 0 1\n[M2]\n**$\n4 0 0 0 1\n", "a second pattern"),
        ("f.rle", b"x = 3, y = 1\n3o!\n2o$2o!\n", "cells after its pattern's '!'"),
        ("f.rle", b"x = 3, y = 1\n3o!\n@RULE Other\n@TABLE\n", "a rule that its pattern does not use"),
        ("f.mc", timeline.as_bytes(), "the other frames of a timeline"),
        ("f.zip", &zipped(&[("a.rle", b"3o!"), ("run.lua", b"?")]), "other files"),
        ("f.toml", world.as_bytes(), "comments after '#'"),
    ];
    for (name, bytes, unread) in files {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), bytes).unwrap();
        let said = messages(&mut lifeleap_in(&folder, &format!("run {name} --steps 1 -q -o {name}")), 2);
        assert!(said.starts_with(&format!("lifeleap: {name} is not overwritten: it also has {unread},")), "{said}");
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), bytes);
        lifeleap_in(&folder, &format!("run {name} --steps 1 -o other.rle")).assert().success();
    }
}

#[cfg(unix)]
#[test]
fn a_partly_read_file_is_safe_under_any_name_and_from_any_command() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("two.rle");
    fs::write(&path, TWO_PATTERNS).unwrap();
    std::os::unix::fs::symlink(&path, folder.path().join("soft.rle")).unwrap();
    fs::hard_link(&path, folder.path().join("hard0.rle")).unwrap();
    for arguments in [
        "run two.rle --steps 1 -o soft.rle",
        "run two.rle --steps 1 -o hard0.rle",
        "run two.rle --steps 4 --every 2 -o hard{}.rle",
        "run two.rle --steps 1 --checkpoint 1s -o ./two.rle",
        "combine or xs4_33 two.rle -o two.rle",
    ] {
        assert!(messages(&mut lifeleap_in(&folder, arguments), 2).contains("is not overwritten"), "{arguments}");
    }
    assert!(Pattern::load(&path, &Settings::default()).unwrap().save(&path).is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), TWO_PATTERNS);
}

#[test]
fn an_unknown_extension_needs_a_format() {
    let folder = tempfile::tempdir().unwrap();
    for command in ["run xs4_33 --steps 1", "combine or xs4_33 xp2_7", "soup 9x9"] {
        for name in ["out.pgn", "out.PGN.gz"] {
            let said = messages(&mut lifeleap_in(&folder, &format!("{command} -o {name}")), 2);
            assert!(said.starts_with("lifeleap: no format has the extension .pgn; give --format"), "{said}");
        }
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    lifeleap_in(&folder, "run - --steps 0 --format mc -o out.pgn").write_stdin(GLIDER).assert().success();
    assert_eq!(read(fs::read(folder.path().join("out.pgn")).unwrap()).metadata().format(), Some(Format::Macrocell));
}

#[test]
fn a_neutral_extension_or_the_inputs_own_keeps_the_inputs_format() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("glider.pat"), ".O\n..O\nOOO").unwrap();
    for name in ["a.txt", "a.out", "a", "a.gz", "a.pat", "a.pat.gz"] {
        lifeleap_in(&folder, &format!("run glider.pat --steps 4 -o {name}")).assert().success();
        let saved = read(fs::read(folder.path().join(name)).unwrap());
        assert_eq!((saved.metadata().format(), cells_of(&saved)), (Some(Format::Plaintext), glider_at(1, 1)), "{name}");
    }
}
