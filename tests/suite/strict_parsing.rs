//! Checks that no line of a file is silently ignored. Each is understood, is a comment in its format, or is an error.

use crate::common::*;
use crate::naive::Board;
use lifeleap::{Format, Rect};

fn assert_refused(cases: &[(&str, &str)]) {
    for (text, message) in cases {
        assert!(refusal(text).starts_with(message), "{text}: {}", refusal(text));
    }
}

fn as_rle(text: impl AsRef<[u8]>) -> String {
    written(&read(text), Format::Rle)
}

#[test]
fn in_plaintext_a_hash_starts_a_comment_only_before_the_first_row() {
    assert_eq!(as_rle("O...O\n#####\nO...O"), "x = 5, y = 3, rule = B3/S23\no3bo$5o$o3bo!\n");
    assert_eq!(as_rle(".O\n#*****\n"), "x = 6, y = 2, rule = B3/S23\nbo$6o!\n");
    assert_eq!(cells_of(&read("#.\n..\n#\n")), [(0, 0), (0, 2)].into());
    for text in ["# a glider\n.O\n..O\nOOO\n", ".#\n..#\n###\n"] {
        assert_eq!(cells_of(&read(text)), glider_at(0, 0), "{text}");
    }
    assert_refused(&[
        (".O\n# a note\n", "line 2, column 2: ' ' is not a cell"),
        ("#... a glider\n.*\n..*\n***\n", "line 1, column 5: ' ' is not a cell"),
    ]);
}

#[test]
fn a_first_or_last_row_of_hashes_among_rows_of_letters_is_refused() {
    assert_refused(&[
        ("#####\n.O\n..O\nOOO\n", "line 1: this may be cells or a comment"),
        (".*\n..*\n***\n#####\n", "line 4: this may be cells or a comment"),
    ]);
}

#[test]
fn a_banner_above_another_format_is_a_comment() {
    for text in [
        "#....\n#Life 1.05\n#P 0 0\n.*\n..*\n***\n",
        "#....\n#P 0 0\n.*\n..*\n***\n",
        "#....\n#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n",
        "#O.\n1 0\n2 1\n0 2\n1 2\n2 2\n",
        "#O.\nbo$2bo$3o!",
    ] {
        assert_eq!(cells_of(&read(text)), glider_at(0, 0), "{text}");
    }
}

#[test]
fn the_rows_of_plaintext_have_one_indent() {
    for text in ["O..O\n .OO\n", " O\n  O\nOOO", ".O.\n  ..O\n  OOO"] {
        assert_refused(&[(text, "line 2: this row is not indented as the first is")]);
    }
    assert!(read("  .O\n  ..O\n  OOO").metadata().warnings().is_empty());
    let long_paste = "! a comment\n".repeat(3000) + &"  O.\n".repeat(9000);
    assert_eq!(read(long_paste).bounds(), Some(Rect::new(0, 0, 1u32, 9000u32)));
}

#[test]
fn a_character_that_a_format_lacks_is_refused() {
    assert_refused(&[
        (".1.\n.2.\n.1.", "line 1, column 2: '1' is not a cell"),
        (".O.\n.2.\n.O.", "line 2, column 2: '2' is not a cell"),
        ("#Life 1.05\n#P 0 0\n*.*\n#.#\n", "line 4: '#' is not a cell"),
        ("wow!", "line 1, column 1: 'w' is not part of an RLE"),
        ("box!", "line 1, column 3: 'x' is not part of an RLE"),
        ("bzo$o!", "line 1, column 2: 'z' is not part of an RLE"),
    ]);
    assert_eq!(cells_of(&read(".A$2.A$3A!")), glider_at(0, 0));
    assert_eq!(cells_of(&read("x = 3, y = 3\nbx$2by$2oz!")), glider_at(0, 0));
}

#[test]
fn an_unknown_key_is_refused_only_if_its_value_is_a_rule() {
    for rule in ["HighLife", "B36/S23", "WireWorld", "345/2/4", "B3/S23:T9,9"] {
        let message = format!("line 1: if '{rule}' is the rule, the header needs 'rule =' before it");
        assert_eq!(refusal(format!("x = 3, y = 1, rul = {rule}\n3o!")), message);
    }
    assert_eq!(as_rle("x = 3, y = 1, name = Blinker, fps = 8\n3o!"), "x = 3, y = 1, rule = B3/S23\n3o!\n");
}

#[test]
fn a_position_and_a_generation_are_read_however_they_are_spaced() {
    for pairs in ["Pos = 5,5 Gen = 7", "Gen=7 Pos=5, 5", "pos=5,5, gen=7", "Pos=5,5 Zoom=3 Gen=7"] {
        let expected = "#CXRLE Pos=5,5 Gen=7\nx = 1, y = 1, rule = B3/S23\no!\n";
        assert_eq!(as_rle(format!("#CXRLE {pairs}\nx = 1, y = 1\no!")), expected);
    }
    assert_refused(&[("#CXRLE Pos 5,5\nx = 1, y = 1\no!", "line 1: #CXRLE should have pairs")]);
}

#[test]
fn an_rle_without_its_end_is_read_with_a_warning_only_if_its_size_or_its_one_line_shows_where_it_ends() {
    assert_refused(&[
        ("x = 3, y = 3\nbo$2b", "line 2: the file is cut short: it ends with no '!', after 2 of its header's 3 rows"),
        ("x = 3, y = 3\nbo$2bo$", "line 2: the file is cut short"),
        ("x = 3, y = 3\nbo$2bo$3o\nbob", "line 3: the pattern has no '!', and runs on past the 3 x 3 cells"),
        ("x = 3, y = 3\nbo$2bo$3o$o", "line 2: the pattern has no '!', and runs on past the 3 x 3 cells"),
        ("bo$2bo$3o\nbob", "line 2: the pattern has no '!', and no size"),
        ("x = 0, y = 0\nbo$2bo$3o\nbob", "line 3: the pattern has no '!', and no size"),
    ]);
    for text in ["x = 3, y = 3\nbo$2bo$3o", "x = 3, y = 3\nbo$\n2bo$\n3o$\n\x1a", "bo$2bo$3o"] {
        let warning = "the pattern has no '!' at its end, so its last row may have been cut short";
        assert_eq!(
            (cells_of(&read(text)), read(text).metadata().warnings()),
            (glider_at(0, 0), &[warning.to_owned()][..])
        );
    }
}

#[test]
fn a_macrocell_file_with_unused_nodes_is_cut_short() {
    assert_refused(&[("[M2]\n*$\n.*$\n4 0 0 0 1", "line 4: the file is cut short")]);
    let whole = written(&read(rle_of(&Board::soup(40, 40, 1), "B3/S23")), Format::Macrocell);
    let lines = Vec::from_iter(whole.lines());
    for kept in lines.len() / 2..lines.len() {
        assert!(refusal(lines[..kept].join("\n")).contains("the file is cut short"), "{kept} lines");
    }
}

#[test]
fn a_code_fence_may_share_a_line_with_the_pattern() {
    for (opening, closing) in
        [("```", "```"), ("```", "\n```"), ("```rle\n", "\n```"), ("`", "`"), ("[code]", "[/code]")]
    {
        let text = "x = 3, y = 3, rule = B36/S23\nbo$2bo$3o!";
        assert_eq!(as_rle(format!("{opening}{text}{closing}")), format!("{text}\n"));
    }
}

#[test]
fn mcells_diversities_are_refused_only_if_they_are_turned_on() {
    let text = |active| format!("#MCell 4.20\n#RULE 23/3\n#DIV #SYSTEM,act={active}\n#DIV #NOISE,act=1\n#L .A$..A$3A");
    assert_eq!(cells_of(&read(text(0))), glider_at(0, 0));
    assert_refused(&[(&text(1), "line 3: MCell's diversities")]);
}

#[test]
fn nothing_may_follow_the_end_of_the_runs_in_a_world_or_an_mcell_file() {
    let species = "[[species]]\nname = 'a'\nneighbourhood = 'x'\nsurvival = []\nbirth = []";
    let world = |runs| format!("version = 1\n{species}\n[field]\nwidth = 9\nheight = 9\nrle = '''\n{runs}\n'''");
    assert_eq!(read(world("3A! \n")).population(), 3u32.into());
    assert_refused(&[
        (&world("3A! 2A"), "line 11: there is more after the '!'"),
        (&world("3A!\n2A"), "line 12: there is more after the '!'"),
        ("#MCell 4.20\n#L 3A!2A", "line 2: there is more after a '!'"),
    ]);
}

#[test]
fn utf_16_is_read_in_either_order_of_bytes() {
    let mut glider = read(GLIDER);
    glider.metadata_mut().set_name("Planeur à 𝄞");
    for format in [Format::Rle, Format::Macrocell, Format::Plaintext, Format::Life105, Format::Life106] {
        let text = format!("\u{feff}{}", written(&glider, format).replace('\n', "\r\n"));
        for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_eq!(as_rle(Vec::from_iter(text.encode_utf16().flat_map(bytes_of))), written(&glider, Format::Rle));
        }
    }
}

#[test]
fn comments_that_are_not_utf_8_are_written_back_byte_for_byte() {
    // Latin-1, Windows-1252 and Shift JIS.
    let original = b"#N caf\xe9\n#O G\xf6del\n#C \x93voil\xe0\x94\xa0\n#C \x83O\x83\x89\x83C\x83_\x81[\n\
                     x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n";
    assert_eq!(read(original).metadata().name(), Some("caf\u{fffd}"));
    let converted = |bytes: &[u8], format| {
        let mut out = Vec::new();
        read(bytes).write(&mut out, format).unwrap();
        out
    };
    for format in [Format::Rle, Format::Macrocell, Format::Plaintext, Format::Life105, Format::Life106] {
        let back = converted(&converted(original, format), Format::Rle);
        assert_eq!(back.escape_ascii().to_string(), original.escape_ascii().to_string(), "{format:?}");
    }
}

#[test]
fn lines_of_hashes_before_plaintext_are_comments_only_where_other_lines_show_that() {
    for heading in ["#C one\n#\n#C two\n", "########\n# Glider\n########\n\n", "# Glider\n#\n"] {
        assert_eq!(cells_of(&read(format!("{heading}.O.\n..O\nOOO\n"))), glider_at(0, 0), "{heading}");
    }
    assert_eq!(read("# A ring\n###\n#.#\n###\n").population(), 8u32.into());
    assert_eq!(read("##\n\n##\n").bounds(), Some(Rect::new(0, 0, 2u32, 3u32)));
    assert_refused(&[
        ("#N An RLE that is cut short\n#", "line 2: this may be cells or a comment"),
        ("#N An RLE that is cut short\n#O", "line 2: this may be cells or a comment"),
        ("#O\n.O.\n..O\nOOO\n", "line 1: this may be cells or a comment"),
    ]);
}

#[test]
fn a_block_of_life_105_has_one_indent_and_loses_no_row() {
    assert_refused(&[
        ("#Life 1.05\n#P 0 0\n  *\n   *\n ***\n", "line 4: this row is not indented as the first is"),
        ("#Life 1.05\n#P 0 0\n*...*\n#####\n*...*\n", "line 4: '#' is not a cell"),
    ]);
    assert_eq!(cells_of(&read("#Life 1.05\n#P 0 0\n .*\n ..*\n#####\n#P 0 2\n***\n")), glider_at(0, 0));
}

#[test]
fn an_mcell_file_has_one_rule_and_one_pattern() {
    let heading = "#MCell 4.00\n#GAME Life\n#RULE 23/36\n";
    assert_eq!(read(format!("{heading}#RULE 23/36\n#L 3A\n")).automaton().to_string(), "B36/S23");
    assert_refused(&[(&format!("{heading}#RULE 23/3\n#L 3A\n"), "line 4: an earlier line has another #RULE")]);
    let first = read(format!("{heading}#L 3A\n{heading}#L 2A$2A\n"));
    assert!(first.population() == 3u32.into() && first.metadata().warnings()[0].contains("another starts on line 5"));
}

#[test]
fn runs_of_several_states_are_noticed_on_the_header_and_after_the_end() {
    let on_one_line = read("x = 2, y = 1, rule = LifeSuper FH!");
    assert_eq!(on_one_line.cells().unwrap(), [(0, 0, 6), (1, 0, 8)]);
    assert!(
        read("x = 3, y = 1, rule = WireWorld\n3A!\n2A$2B!\n").metadata().warnings()[0].contains("line 3 has cells")
    );
    assert!(read("x = 3, y = 1, rule = WireWorld\n3A!\nOK!\n").metadata().warnings().is_empty());
}

#[test]
fn a_stray_rule_an_offset_or_half_a_leaf_is_never_ignored() {
    assert_refused(&[
        ("#CXRLE Pos=5,5 Rule=B36/S23\nx = 1, y = 1\no!", "line 1: if 'B36/S23' is the rule"),
        ("[M2]\n#R B3/S23\n**$*", "line 3: the file is cut short"),
    ]);
    assert_eq!(read("#P 5 5\nx = 1, y = 1\no!").metadata().comments(), ["P 5 5"]);
}

#[test]
fn the_unknown_keys_of_extended_lines_are_limited() {
    let with = |pairs: String| format!("#CXRLE {pairs}\nx = 1, y = 1\no!");
    assert_eq!(read(with("Zoom=1 ".repeat(256))).population(), 1u32.into());
    for pairs in ["Zoom=1 ".repeat(257), format!("Zoom={}", "1".repeat(4097))] {
        assert_refused(&[(&with(pairs), "line 1: #CXRLE has over 256 unknown keys")]);
    }
}
