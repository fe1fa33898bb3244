//! Tests the file formats: what they keep, which mistakes are forgiven, and which are refused.

use crate::common::*;
use crate::naive::Board;
use fastrand::Rng;
use lifeleap::{BigInt, BigUint, Error, Format, Pattern, Rect, Settings, Size, Topology};

const FORMATS: [Format; 5] = [Format::Rle, Format::Macrocell, Format::Plaintext, Format::Life105, Format::Life106];

#[test]
fn every_format_gives_back_all_that_it_was_given() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let size = Size::new(random.u64(300..400), random.u64(300..400)).unwrap();
        let topology = [Topology::Plane, Topology::Torus(size), Topology::Bounded(size)][seed as usize % 3];
        let mut pattern =
            Pattern::new(TwoStateRule::random(&mut random).spelling.parse().unwrap(), topology, &Settings::default())
                .unwrap();
        let far = if seed % 6 == 0 { BigInt::from(-7).pow(61) } else { BigInt::ZERO };
        for _ in 0..random.u8(..4) {
            let area = Rect::new(
                &far + random.i32(-150..50),
                random.i32(-150..50) - &far,
                random.u32(1..100),
                random.u32(1..100),
            );
            pattern.fill_randomly(&area, random.choice([0.02, 0.5, 1.0]).unwrap(), seed).unwrap();
        }
        pattern.advance(random.u32(..3)).unwrap();
        pattern.metadata_mut().set_name("Naïve \"name\"");
        pattern.metadata_mut().add_comment("Rule: not this one\n\n  x = 3, indented!");
        for format in FORMATS {
            let text = written(&pattern, format);
            let copy = if seed % 2 == 0 { read(&text) } else { read(gzipped(text.as_bytes())) };
            assert_eq!(copy.metadata().format(), Some(format));
            assert_eq!(
                (copy.bounds(), copy.fingerprint()),
                (pattern.bounds(), pattern.fingerprint()),
                "{format:?} {seed}"
            );
            assert_eq!(
                (copy.automaton().rule(), copy.topology(), copy.generation()),
                (pattern.automaton().rule(), topology, pattern.generation())
            );
            assert_eq!(
                (copy.metadata().name(), copy.metadata().comments()),
                (pattern.metadata().name(), pattern.metadata().comments()),
                "{format:?}"
            );
        }
    }
}

#[test]
fn the_cells_read_are_the_cells_drawn() {
    for (width, height) in [(1, 1), (31, 65), (32, 32), (200, 3), (97, 130)] {
        let board = Board::soup(width, height, 4);
        let pattern = read(rle_of(&board, "B3/S23"));
        assert_eq!(cells_of(&pattern), centred(&board, false));
        assert!(centred(&board, true).into_iter().all(|(x, y)| pattern.state(x, y) == 0));
        assert!(centred(&board, false).into_iter().all(|(x, y)| pattern.state(x, y) == 1));
    }
}

#[test]
fn a_glider_is_a_glider_however_it_was_saved() {
    let texts: [&[u8]; 27] = [
        b"bo$2bo$3o!\nversion = 2 of it\nx = 1, y = 1\no!",
        b"#R by someone\nx = 3, y = 3, rule = Life\nbo$2bo$3o!",
        b".O.\n..O\nOOO\n!Generation: 4\nOO",
        b"#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n#Life 1.06\n9 9",
        b"  .O.\n  ..O\n  OOO",
        b".O.\n..O\n#OO",
        b"x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!",
        b"\xef\xbb\xbfx=3,y=3\r\nbob$2bo$3o!\r\n",
        b"x = 3, y = 3\rbo$2bo$\r3o\r",
        b"bo$2bo$3o!",
        b"  #C indented\n  x = 99, y = 0, rule = life\n  .A$2.A$\n#C in the middle\n  3A!after\nand more",
        b"#C caf\xe9\nx = 3, y = 3\nb\no$2\nbo$3\n\no!",
        b"Hello, look at this:\n\n> x = 3, y = 3,\n> rule = B3/S23\n> bo$2bo$\n> 3o!\n\nBye",
        b"x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
        b"X = 3, Y = 3, Rule = B3/S23\nbo$2bo$3o!",
        b"#R -1 -1\nx = 3, y = 3\nbo$2bo$3o!",
        b"x = 3, y = 3\nbo$2bo$3o!\nx = 1, y = 1\no!",
        b"!Name: Glider\n!\n.O\n..O\nOOO",
        b"\n\n.*.\n..*\n***\n\n",
        b".#.\n..#\n###\n",
        b"#Life 1.05\n#N\n#P\n.*\n..*\n#P 0 2\n***\n#P 1 2\n*",
        b"#P 0 0\n.*\n..*\n***",
        b"#Life 1.06\n2 2\n1 0\n2\t1\n0 2\n1 2\n1 2\n",
        b"1 0\n2 1\n0 2\n1 2\n2 2",
        b"xq4_456",
        b"[M2]\n$$$$$$$.*$\n..*$***$\n4 0 0 1 0\n4 2 0 0 0\n5 0 3 0 4\n",
        b"[M2]\n#R Life\n1 0 0 0 1\n2 0 0 1 0\n1 0 0 1 1\n1 1 0 1 0\n2 3 4 0 0\n3 0 2 0 5\n",
    ];
    for text in texts {
        assert_eq!(cells_of(&read(text)), glider_at(0, 0), "{}", text.escape_ascii());
    }
}

#[test]
fn a_finite_grid_centres_a_file_as_golly_does() {
    assert_eq!(cells_of(&read("x = 3, y = 3, rule = B3/S23:T10,9\nbo$2bo$3o!")), glider_at(-1, -1));
    assert_eq!(cells_of(&read("x = 0, y = 0, rule = B3/S23:P10,9\nbo$2bo$3o!")), glider_at(-5, -4));
    let mut framed = read("x = 8, y = 6\nbo$2bo$3o!");
    assert!(framed.set_topology(Topology::Torus(Size::new(2, 9).unwrap())).is_err());
    framed.set_topology(Topology::Torus(Size::new(8, 9).unwrap())).unwrap();
    assert_eq!(cells_of(&framed), glider_at(-4, -3));
}

#[test]
fn a_mistake_is_refused_with_its_line_and_cause() {
    for (text, message) in [
        ("", "line 1: there is no pattern"),
        ("#C only this\n", "line 1: there is no pattern"),
        ("\nDear sir\n", "line 2: 'Dear sir' does not start"),
        ("x = 3, y = 3\nbo$\n2b?o!", "line 3, column 3: '?' is not part of an RLE"),
        ("x = 3, y = three\no!", "line 1: the header should be"),
        ("#C\nx = 3, y = 3, rule = 23/3/300\no!", "line 2: rule '23/3/300': a Generations rule"),
        ("x = 1, y = 1\nB!", "line 2: a cell is in state 2"),
        ("x = 1, y = 1, rule = LifeHistory\nA\nG!", "line 3: a cell is in state 7"),
        ("x = 1, y = 1\n2o3", "line 2: the pattern ends with a count"),
        ("x = 1, y = 1\n1000000000000000000000000000000o!", "line 2, column 20: a run reaches beyond 2^62"),
        ("x = 9, y = 1, rule = B3/S23:T4,4\n9o!", "there are live cells outside the grid"),
        ("#CXRLE Pos=1,a\nx = 1, y = 1\no!", "line 1: 'a' is not a whole number"),
        ("[M2]\n4 0 0 0 2\n*$\n", "line 2: node 2 is used before it is defined"),
        ("[M2]\n*$\n5 1 0 0 0\n", "line 3: node 1 has level 3, but 4 is needed"),
        ("[M2]\n99999 0 0 0 0\n", "line 2: the level is 99999"),
        ("[M2]\n.........*$\n", "line 2: '.........*$' is not a leaf"),
        ("#Life 1.06\n1 2\n3\n", "line 3: '3' should be two numbers"),
        ("!\n.O.\n.\x1b.\n", "line 3, column 2: '\\u{1b}' is not a cell"),
        ("#r Nowhere\nx = 1, y = 1\no!", "line 1: rule 'Nowhere'"),
        ("version = 1\nspecies = []\n[field]\nwidth = 99999999\nheight = 99999999", "line 2: a world needs"),
        ("xq4_1!3", "line 1: '1!3' is not the body"),
    ] {
        assert!(refusal(text).starts_with(message), "{}", refusal(text));
    }
    let packed = gzipped(GLIDER.as_bytes());
    assert!(refusal(&packed[..packed.len() - 9]).contains("cannot be unpacked"));
}

#[test]
fn a_doubtful_file_is_read_with_a_warning() {
    for (text, warning) in [
        ("x = 3, y = 1\n3o!\n2o$2o!", "line 3 has cells after its '!'"),
        ("! Rule: B36/S23\nOO", "names the rule B36/S23"),
        ("o!\nx = 1, y = 1\no!", "another starts on line 2"),
    ] {
        assert!(read(text).metadata().warnings().concat().contains(warning), "{text}");
    }
}

#[test]
fn a_gzip_bomb_is_refused() {
    let bomb = [gzipped(b"x = 1, y = 1\n"), gzipped(&[b' '; 1 << 20]).repeat(200)].concat();
    assert!(refusal(bomb).contains("gunzip it first"));
}

#[test]
fn a_pattern_a_trillion_cells_wide_needs_no_bitmap() {
    let text =
        "#CXRLE Pos=-3,5\nx = 1099511627776, y = 1099511627777, rule = B3/S23\n1099511627776o1099511627776$7bo!\n";
    let pattern = read(written(&read(text), Format::Macrocell));
    assert_eq!(pattern.population(), (BigUint::from(1u32) << 40u32) + 1u32);
    assert_eq!(written(&pattern, Format::Rle), text);
}

#[test]
fn an_astronomical_output_is_refused_before_its_first_byte() {
    let mut gun = example("gosper-gun.rle");
    gun.advance(10u64.pow(12)).unwrap();
    for format in FORMATS.into_iter().filter(|&format| format != Format::Macrocell) {
        let mut out = Vec::new();
        assert!(matches!(gun.write(&mut out, format), Err(Error::TooLarge(cause)) if cause.contains("macrocell")));
        assert!(out.is_empty());
    }
}

#[test]
fn comments_cannot_drive_a_terminal() {
    assert_eq!(read("#N a\x1b[2Jb\nx = 1, y = 1\no!").metadata().name(), Some("a\u{fffd}[2Jb"));
}

#[test]
fn a_failed_save_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("glider.rle.gz");
    read(GLIDER).save(&path).unwrap();
    let half_written = lifeleap::write_atomically(&path, |out| {
        out.write_all(&[b'o'; 1 << 20]).map_err(Error::from).and(Err(Error::Interrupted))
    });
    assert!(half_written.is_err());
    assert_eq!(cells_of(&Pattern::load(&path, &Settings::default()).unwrap()), glider_at(0, 0));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

/// These files were written by version 0.1.0, and must never be regenerated.
#[test]
fn the_files_of_the_first_release_still_open() {
    let open = |name: &str| {
        Pattern::load(format!("{}/tests/fixtures/0.1/{name}", env!("CARGO_MANIFEST_DIR")), &Settings::default())
            .unwrap()
    };
    for name in ["glider.rle", "glider.rle.gz", "glider.mc", "glider.cells", "glider.lif", "glider.life", "glider.in"] {
        let glider = open(name);
        assert_eq!(cells_of(&glider), glider_at(1, 1), "{name}");
        assert_eq!(
            (glider.automaton().rule().unwrap().to_string(), glider.topology().to_string()),
            ("B3/S23".into(), "torus 12x10".into())
        );
        if name != "glider.in" {
            assert_eq!(
                (glider.metadata().name(), glider.metadata().author()),
                (Some("Glider"), Some("Richard K. Guy, 1969")),
                "{name}"
            );
            assert_eq!((glider.generation(), glider.metadata().comments().len()), (&8u32.into(), 1));
        }
    }
    let populations = |name| open(name).populations().iter().map(BigUint::to_string).collect::<Vec<_>>().join(" ");
    assert_eq!(populations("rows.toml"), "5 7 0 0");
    assert_eq!(populations("rle.toml"), "48 57 55 50");
    assert_eq!(populations("soup.toml"), "554 563 566 528");
}

#[test]
fn a_comment_after_an_rle_may_quote_a_world() {
    let pattern = read("Sent by mail:\nx = 3, y = 3\nbo$2bo$3o!\n[[species]]\nname = \"a\"\n");
    assert_eq!((pattern.metadata().format(), pattern.population()), (Some(Format::Rle), 5u32.into()));
}

#[test]
fn the_forms_of_file_that_version_0_2_added_still_open() {
    let glider = read(include_bytes!("../fixtures/0.2/glider.lif"));
    assert_eq!((cells_of(&glider), glider.automaton().rule()), (glider_at(1, 1), "B36/S23".parse().ok()));
    assert_eq!(glider.metadata().comments().join(" "), ["A long comment is wrapped."; 40].join(" "));
    let empty = read(include_bytes!("../fixtures/0.2/empty.cells"));
    assert_eq!((empty.bounds(), empty.generation(), empty.metadata().warnings()), (None, &3u32.into(), &[][..]));
}

#[test]
fn a_grid_that_is_written_in_bands_and_pieces_is_the_grid_that_was_read() {
    for (width, height) in [(65_535, 3), (65_536, 2), (200_001, 2), (1100, 2000)] {
        let board = Board::soup(width, height, 1);
        let rows = |board: &Board| -> String {
            let row = |y| (0..width).map(move |x| if board.get(x, y) { '#' } else { '.' }).chain(['\n']);
            (0..height).flat_map(row).collect()
        };
        let (text, mut frame) = (format!("{width} {height} 1 1 2 3 3\n{}", rows(&board)), Vec::new());
        assert!(written(&read(&text), Format::Contest) == text);
        lifeleap::contest::Job::read(text.as_bytes(), &Settings::default()).unwrap().run(&mut frame, |_| {}).unwrap();
        assert!(frame == rows(&board.after(1, &crate::naive::contest_rule([2, 3, 3]))).as_bytes());
    }
}
