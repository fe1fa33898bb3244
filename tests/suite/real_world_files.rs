//! Tests files as other programs and people have really written them, and that other programs can read ours.

use crate::common::*;
use lifeleap::{BigInt, Format, Pattern, Rect, Rule, Settings, Topology};
use std::io::Read;

const ROW: [(i64, i64); 3] = [(0, 0), (1, 0), (2, 0)];

fn rule_of(text: &str) -> String {
    read(text).automaton().rule().unwrap().to_string()
}

#[test]
fn dblife_is_read_with_its_counts_and_moves() {
    for (text, corner) in [
        ("! a glider\n1k1h@!\n.O\n..O\nOOO\n", (-1, -1)),
        ("! a glider\n11k@!\n.O\n2.O\n3O\n", (0, -11)),
        ("2j10l@\n.O\n2.O\n3O\n", (10, 2)),
        ("! a glider\n.O\n2.O\n3O\n", (0, 0)),
        ("! a glider\n.\n12.O\n13.O\n11.3O\n", (11, 1)),
        ("! a glider\n.o\n2.o\n3o\n", (0, 0)),
        (".o\n2.o\n3o\n", (0, 0)),
        ("! a glider\nbo$2bo$3o!\n", (0, 0)),
        ("!a glider\n.o.\n..o\nooo\n", (0, 0)),
    ] {
        assert_eq!(cells_of(&read(text)), glider_at(corner.0, corner.1), "{text}");
    }
}

#[test]
fn content_never_comes_out_as_an_empty_pattern() {
    for (text, line) in [
        ("!a glider\n.o.\n..o\nooo\nperiod 4\n", 5),
        ("x = 3, y = 3\n! a glider\nbo$2bo$3o!", 2),
        ("x = 0, y = 0\n!\nbo$2bo$3o!", 3),
        ("x = 3, y = 3\n#bo$2bo$3o!", 2),
        ("x = 3, y = 3\n", 1),
        (".O\n..O\nOOO\nx = 0, y = 0\n!", 1),
        ("x = 0, y = 0\n!\nx = 1, y = 1\no!", 3),
        ("x = 3, y = 1, skip = 1 3o\n!", 1),
        ("b!\n.O\n..O\nOOO", 2),
        ("!.O\n!..O\n!OOO\n", 1),
        ("! rows\n3\n", 2),
        ("#Life 1.05\n#P 0 0\n#.#\n", 3),
        ("#Life 1.06 0 0 1 0 2 0\n", 1),
        ("[M2] ***$ 4 0 0 0 1\n", 1),
        ("x = 3, y = 1, c = 3o\n!", 1),
        ("!Name: g\n! .O.\n! ..O\n! OOO\n", 1),
        ("!x\n.#.\n# #\n.#.\n", 3),
        ("..\n##.. <- block\n", 2),
        ("#Life 1.05\n#I glider 0 0\n", 2),
        ("[M2]\n*$\n4 0 0 0 0\n", 3),
    ] {
        assert!(refusal(text).starts_with(&format!("line {line}")), "{text}: {}", refusal(text));
    }
    for text in ["x = 0, y = 0\n!\nbye", "x = 3, y = 3\n3b$3b!", "#C ooo\nx = 3, y = 3\n!", "!Name:\n! ooo\n", "xs0_0"]
    {
        assert_eq!((cells_of(&read(text)).len(), read(text).metadata().warnings()), (0, &[][..]), "{text}");
    }
}

#[test]
fn an_rles_rule_comes_from_its_header_or_else_from_a_lower_case_r_line() {
    for (text, rule) in [
        ("x = 3, y = 1, rule = B3/S23\n#R 23/36\n3o!", "B3/S23"),
        ("x = 3, y = 1, rule = B3/S23\n#r 23/36\n3o!", "B3/S23"),
        ("#r 23/36\nx = 3, y = 1, rule = B3/S23\n3o!", "B3/S23"),
        ("#r WireWorld\nx = 3, y = 1, rule = B3/S23\n3o!", "B3/S23"),
        ("#R 23/36\nx = 3, y = 1\n3o!", "B3/S23"),
        ("#r 23/36\nx = 3, y = 1\n3o!", "B36/S23"),
        ("#r 23/36\n3o$!", "B36/S23"),
        ("#r23/36\n3o$!", "B36/S23"),
        ("x = 3, y = 1, name = sad :(, rule = B36/S23\n3o!", "B36/S23"),
        ("x = 3, y = 1, rule = B36/S23 HighLife, x0 = 5, name = Wow!\n3o!", "B36/S23"),
        ("x = 3, y = 1, rule = HighLife 23/36\n3o!", "B36/S23"),
        ("x = 3, y = 1, rule = B36/S23 // HighLife\n3o!", "B36/S23"),
        ("x = 3, y = 1, rule = B36/S23 - HighLife\n3o!", "B36/S23"),
        ("x = 3, y = 1, color = #ff0000, name = row #2, rule = B36/S23\n3o!", "B36/S23"),
        ("x = 3, y = 1 # rule = B36/S23\n3o!", "B36/S23"),
        ("x = 3, y = 1 (B3/S23)\n3o!", "B3/S23"),
    ] {
        assert_eq!(rule_of(text), rule, "{text}");
    }
    assert!(read("#R 23/36\nx = 3, y = 1\n3o!").metadata().warnings().concat().contains("names the rule B36/S23"));
}

#[test]
fn prose_that_looks_a_little_like_an_rle_is_prose() {
    let mail = read("Hi,\nI found it in\n2019!\n$5\nx = 3 is its width\nx = 3, y = 1\n3o!\n#N Row\nx = its column\n");
    assert_eq!(
        (cells_of(&mail), mail.metadata().name(), mail.metadata().warnings()),
        (ROW.into(), Some("Row"), &[][..])
    );
    let (version, rest) = THREE_CELLS[6].1.split_once('\n').unwrap();
    for quotation in ["comments = ['''\nx = 1, y = 1\no!\n''']", "author = '''\nx = 1, y = 1\no!'''"] {
        for text in [format!("{version}\n{quotation}\n{rest}"), format!("{quotation}\n{version}\n{rest}")] {
            assert_eq!(read(&text).metadata().format(), Some(Format::World), "{text}");
        }
    }
}

#[test]
fn a_limit_that_is_passed_is_named() {
    assert!(refusal(format!("o$\n#C {}\no!", "z".repeat(2 << 20))).contains("a comment is longer than 1 MiB"));
    assert!(refusal(format!("{}\n", " ".repeat(1 << 15)).repeat(1 << 10) + "o!").contains("over 32 MiB"));
}

#[test]
fn a_row_may_be_longer_than_any_comment() {
    let pattern = read(format!("O{}OO. \r\n.O", ".".repeat((2 << 20) - 2)));
    assert_eq!(cells_of(&pattern), [(0, 0), ((2 << 20) - 1, 0), (2 << 20, 0), (1, 1)].into());
}

#[test]
fn three_in_a_row_are_read_whatever_comes_with_them() {
    let padded = [gzipped(b"x = 3, y = 1\n"), vec![0; 9000], gzipped(b"3o!"), vec![0; 512]].concat();
    let late_mark = format!("#Life 1.06\n{}0 0\n1 0\n2 0\x1a\x1a\r\n", "#D filling\n".repeat(30_000));
    let texts: [&[u8]; 28] = [
        b"x = 3, y = 1, skip = 1, fps = 8\n3o!",
        b"x = 3, y = 1, rule = B3/S23, h = 0, v = 0\n3o!",
        b"x = 3, y = 1, rule = B3/S23 (Life)\n3o!",
        b"x = 3, y = 1, rule = B3/S23 (Life, x = 1!), color = dark red\n3o!",
        b"x=3y=1rule=B3/S23\n3o!",
        b"x = 3, y = 1, rule = B3/S23,\nfps = 8\n3o!",
        b"x = 3, y = 1,\n3o!",
        b"x = 3, y = 1, rule = B3/S23 3o! (a blinker)",
        b"x = 3, y = 1, rule = B3/S23 # 3o$ is nice!\n3o!",
        b"!Rule: B3/S23 is the usual\nOOO",
        b"o 2o$ !",
        b"3o! a blinker",
        b"x = 3, y = 1\n3o2!",
        b"x = 3, y = 1\n3o!\x1a",
        b"OOO\r\n\x1a",
        b"#Life 1.05\n#D \x1a is no end here\n***\n\x1a\0\0\0",
        late_mark.as_bytes(),
        &padded,
        b"[M1]\n$$$$$$$***$\n4 0 1 0 0\n",
        b"#R\n0 0\n1 0\n2 0\n",
        b"#G this is a blinker\nx = 3, y = 1\n3o!",
        b"#G 1970\n#r is for rule\nx = 3, y = 1\n3o!",
        b"[M2]\n#r foo\n#G is for glider\n$$$$$$$***$\n4 0 1 0 0\n",
        b"!Rule: the usual one\n!Position: top left\n!Generation: unknown\nOOO\n!Generation: the first\n",
        b"#Life is fun\n#Pretty\n#MCell has it too\nOOO\n!Life is fun\n",
        b"#Life 1.05\n#Life is fun\n#P is for position\n#R by someone\n#G is for glider\n***\n",
        &zipped(&[("a/row.rle", b"3o!"), ("__MACOSX/a/._row.rle", b"?"), ("run.lua", b"?")]),
        &zipped(&[("row", &gzipped(b"OOO"))]),
    ];
    for text in texts {
        let pattern = read(text);
        assert_eq!(cells_of(&pattern), ROW.into(), "{}", text.escape_ascii());
        assert_eq!(
            (pattern.automaton().rule(), pattern.generation(), pattern.metadata().warnings()),
            (Some(Rule::life()), &0u32.into(), &[][..])
        );
    }
    assert_eq!(cells_of(&read("#CXRLE Pos=1, 2\no!")), [(1, 2)].into());
    assert_eq!(read("!Name:\n!Name: a\nO").metadata().name(), Some("a"));
    assert_eq!(read("!Rule: the usual one\nO").metadata().comments(), ["Rule: the usual one"]);
}

#[test]
fn an_unusable_rule_position_or_generation_is_never_ignored() {
    for text in [
        "!Rule: 23/3/300\nO",
        "!Position: 1,a\nO",
        "[M2]\n#G 12x\n",
        "[M2]\n#R Nowhere\n",
        "#r Nowhere\no$!",
        "#Life 1.05\n#R No Where\n*",
        "#Life 1.05\n#R not 23/36\n*",
        "x = 1, y = 1, r = B36/S23\no!",
        "x = 1, y = 1, rule = B3/S23 :Q9,9\no!",
        "x = 1, y = 1 (rule = B36/S23)\no!",
        "x = 1, y = 1 # B36/S23\no!",
        "x = 1, y = 1, rule = B36/S23 (HighLife):T9,9\no!",
        "x = 2, y = 2, rule = B36/S23 (HighLife) bo\n$o!",
        "x = 2, y = 2 (two) b o $ o !",
        "!Rule: Nowhere\nO",
        "!Rule: No Where\nO",
        "!Rule: unlike 23/36\nO",
        "!Generation: 2nd\nO",
    ] {
        assert!(refusal(text).starts_with("line "), "{text}");
    }
    assert!(read("#Life 1.05\n#Rule 23/36\n*").metadata().warnings().concat().contains("names the rule"));
}

#[test]
fn a_message_that_quotes_a_world_has_no_control_characters() {
    assert!(refusal("version = 1\n[field]\nborder = 't\torus'").contains("`t orus`"));
}

#[test]
fn rules_go_by_their_well_known_names() {
    for (name, rule) in [
        ("HighLife", "B36/S23"),
        ("Seeds", "B2/S"),
        ("DayNight", "B3678/S34678"),
        ("Day & Night", "B3678/S34678"),
        ("2x2", "B36/S125"),
        ("Life without Death:T9,9", "B3/S012345678"),
    ] {
        assert_eq!(rule_of(&format!("x = 1, y = 1, rule = {name}\no!")), rule);
    }
    for name in ["Banks-I", "Sand", "Byl", "Star3", "a_b_c", "Maple"] {
        assert!(name.parse::<Rule>().unwrap_err().to_string().contains("no rule has that name"), "{name}");
    }
}

#[test]
fn a_zip_file_of_several_patterns_or_none_lists_what_it_has() {
    let several = zipped(&[("a.rle", b"o!"), ("b c.mc", b"[M2]"), ("help.html", b"")]);
    assert_eq!(refusal(&several), "the zip file has 2 patterns; unpack one of 'a.rle', 'b c.mc'");
    assert_eq!(refusal(zipped(&[("make.lua", b"o!")])), "the zip file has no pattern, only 'make.lua'");
    assert!(refusal(&several[..50]).contains("cannot be unpacked"));
}

#[test]
fn a_timeline_gives_the_frame_of_its_generation_if_it_has_them_all() {
    let frames = "#FRAMES 3 0 2^0\n***$\n4 0 0 0 1\n#FRAME 0 2\n*$*$*$\n4 0 0 0 3\n#FRAME 1 4\n#FRAME 2 2\n";
    for (generation, width) in [(1, 1u32), (2, 3)] {
        let pattern = read(format!("[M2]\n#G {generation}\n{frames}"));
        assert_eq!((pattern.bounds().unwrap().width, pattern.metadata().warnings()), (width.into(), &[][..]));
        assert!(pattern.metadata().comments().is_empty());
    }
    assert!(refusal(format!("[M2]\n{}", frames.replace("#FRAME 2 2\n", ""))).contains("lacks some frames"));
}

#[test]
fn life_105_has_survival_first() {
    for (rule, line) in [
        ("B36/S23", "#R 23/36\n"),
        ("B2/S:T9,9", "#R /2:T9,9\n"),
        ("B2/S34H", "#R 34/2H\n"),
        ("B2-a/S12", "#R B2-a/S12\n"),
    ] {
        let pattern = read(format!("x = 1, y = 1, rule = {rule}\no!"));
        let text = written(&pattern, Format::Life105);
        assert!(text.contains(line) && read(&text).automaton().rule() == pattern.automaton().rule(), "{text}");
    }
}

#[test]
fn long_comments_are_wrapped_and_no_word_is_lost() {
    let (mut glider, words) = (read(GLIDER), "bo$ 3o é ".repeat(2500) + &"é".repeat(9000));
    glider.metadata_mut().set_name(&words);
    glider.metadata_mut().add_comment(&words);
    for format in [Format::Rle, Format::Macrocell, Format::Plaintext, Format::Life105, Format::Life106] {
        let text = written(&glider, format);
        let copy = read(&text);
        assert!(text.lines().all(|line| line.len() < 1020) && cells_of(&copy) == glider_at(0, 0));
        assert!(
            (copy.metadata().name().unwrap().to_owned() + &copy.metadata().comments().concat()).replace(' ', "")
                == words.replace(' ', "").repeat(2)
        );
    }
}

#[test]
fn what_golly_could_not_read_has_a_caveat() {
    let caveat = |text: &str, format| read(text).caveat(format).unwrap_or_default();
    for format in [Format::Rle, Format::Life105, Format::Life106, Format::Plaintext] {
        assert!(caveat("#CXRLE Pos=2147483647,0\n2o!", format).contains("32 bits"));
        assert_eq!(caveat("#CXRLE Pos=2147483647,-2147483648\no!", format), "");
    }
    assert_eq!(caveat("#CXRLE Pos=9999999999,0\no!", Format::Macrocell), "");
    let flipping = "#CXRLE Gen=1\nx = 1, y = 1, rule = B03/S23\no!";
    assert!(caveat(flipping, Format::Macrocell).contains("flips") && caveat(flipping, Format::Rle).is_empty());
    assert!(caveat(flipping, Format::Life106).ends_with("; rle keeps it"));
    assert!(caveat("o30000bo!", Format::Plaintext).contains("20,000"));
    assert!(caveat("x = 1, y = 1, rule = Life:T3000000000,9\no!", Format::Rle).contains("a side over"));
}

#[test]
fn whatever_can_be_filled_or_read_can_be_saved_and_read_again() {
    let far = |bits: u32| BigInt::from(1) << bits;
    let mut pattern = Pattern::new(Rule::life(), Topology::Plane, &Settings::default()).unwrap();
    for area in [Rect::new(far(4099), 0, 1u32, 1u32), Rect::new(0, far(4096) - 1, 1u32, 2u32)] {
        assert!(pattern.fill(&area, 1).is_err() && pattern.fill_randomly(&area, 0.5, 1).is_err());
    }
    pattern.fill(&Rect::new(far(4096) - 1, 1 - far(4096), 1u32, 1u32), 1).unwrap();
    for pattern in [pattern, read(format!("#CXRLE Pos={},0\no!", far(4112) - 2))] {
        for format in [Format::Rle, Format::Macrocell, Format::Life105, Format::Life106, Format::Plaintext] {
            assert_eq!(read(written(&pattern, format)).bounds(), pattern.bounds(), "{format:?}");
        }
    }
    assert!(refusal(format!("#CXRLE Pos={},0\n9o!", far(4112) - 2)).contains("no file can hold"));
}

/// A pattern of three cells in each format, with the prefix of a comment that may come before it.
const THREE_CELLS: [(&str, &str); 7] = [
    ("#C", "x = 3, y = 1\n3o!\n"),
    ("#C", "3o$\n!\n"),
    ("#C", "[M2]\n***$\n4 0 0 0 1\n"),
    ("!", "OOO\n"),
    ("#D", "#Life 1.05\n***\n"),
    ("#D", "0 0\n1 0\n2 0\n"),
    (
        "#",
        "version = 1\n[[species]]\nname = 'a'\nneighbourhood = 'moore 1'\nsurvival = []\nbirth = []\n[field]\nrows = 'AAA'\n",
    ),
];

#[test]
fn a_pattern_is_found_wherever_its_comments_end() {
    for (mark, pattern) in THREE_CELLS {
        for length in [12, 14, 16, 17].into_iter().flat_map(|bits| (1 << bits) - 12..=1 << bits) {
            let text = format!("{mark} {}\n{pattern}", "z".repeat(length));
            assert_eq!(read(text).population(), 3u32.into(), "{length} bytes before {pattern}");
        }
    }
}

#[test]
fn padding_at_the_end_of_a_file_is_dropped_however_the_text_arrives() {
    for ((mark, pattern), comments) in THREE_CELLS.into_iter().flat_map(|case| [(case, 0), (case, 9000)]) {
        for filling in ["\0\0\0\n", "\0\r\n\0\r\n", "\x1a\r\n\x1a\0", "\0"] {
            let text = format!("{mark} some comment\n").repeat(comments) + pattern + filling;
            for cut in 0..=filling.len() + 2 {
                let (first, second) = text.as_bytes().split_at(text.len() - cut);
                let found = Pattern::read(first.chain(second), &Settings::default()).unwrap();
                assert_eq!(found.population(), 3u32.into(), "{pattern}{filling:?}");
                assert!(found.metadata().comments().iter().all(|comment| comment == "some comment"));
            }
        }
    }
}

#[test]
fn a_world_with_long_lists_keeps_their_numbers_and_its_lines() {
    let world = |survival: &str, rows: &str| {
        let species = format!("name = '1,1,#'\nneighbourhood = 'moore 1'\nsurvival = [{survival}]\nbirth = [2, 2, 3]");
        format!("version = 1\n[[species]]\n{species}\n[field]\nrows = '{rows}'")
    };
    let lines = "2 , 5,2, # again\n".repeat(9000);
    let pattern = read(world(&format!("{lines} 7, 2"), "A"));
    let species = &pattern.automaton().species()[0];
    assert_eq!((&*species.name, &species.survival, &species.birth), ("1,1,#", &[2, 5, 7].into(), &[2, 3].into()));
    assert!(refusal(world(&lines, "?")).contains("9008"));
    assert!(refusal(world(&format!("2, 2\n\n,{}", "\n  # a\n\n".repeat(9000)), "?")).contains("27010"));
    for fault in ["2 2,", "2,,", "2.2,", "02,"] {
        assert!(refusal(world(&format!("{lines}{fault}"), "A")).contains("9005"), "{fault}");
    }
}
