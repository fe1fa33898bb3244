//! Tests the commands `run`, `info`, `period` and `soup`, end to end.

use crate::cli_support::{LIFELEAP, json, lifeleap, printed, refusal};
use crate::common::{self, GLIDER, cells_of, read};
use crate::pictures::Image;
use serde_json::json;
use std::fs;

#[test]
fn run_keeps_the_input_format_unless_told_otherwise() {
    assert_eq!(printed("run - --steps 2^2", GLIDER), "#CXRLE Pos=1,1 Gen=4\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
    assert_eq!(printed("run - --steps 0", ".O\n..O\nOOO"), ".O.\n..O\nOOO\n");
    assert_eq!(
        printed("run xp2_7 --steps 0 --torus 3x5 --format contest --contest-steps 1e3,7", ""),
        "3 5 1000 7 2 3 3\n...\n.#.\n.#.\n.#.\n...\n"
    );
    assert_eq!(printed("run - --steps 5 --every 2", GLIDER).matches('!').count(), 4);
}

#[test]
fn info_gives_json_and_csv() {
    let expected = json!({
        "name": null, "rule": "B36/S23", "topology": "torus", "grid_width": "9", "grid_height": "8", "generation": "4",
        "population": "5", "x": "0", "y": "0", "width": "3", "height": "3", "species": null,
    });
    assert_eq!(json("info - --json --to 4 --rule 23/36", "x = 3, y = 3, rule = Life:T9,8\nbo$2bo$3o!"), expected);
    assert_eq!(
        printed("info - --steps 3 --every 2", "oo!"),
        "generation,population,x,y,width,height\n0,2,0,0,2,1\n2,0,,,,\n3,0,,,,\n"
    );
    let world = "version = 1\n[[species]]\nname = '=a,\"b'\nneighbourhood = 'x'\nsurvival = [0]\nbirth = []\n[field]\nrows = 'A'";
    assert_eq!(
        printed("info - --steps 0 --every 1", world),
        "generation,population,x,y,width,height,\"'=a,\"\"b\"\n0,1,0,0,1,1,1\n"
    );
}

#[test]
fn info_shows_a_hexagonal_rule_by_its_name_though_the_file_has_a_map() {
    let file = printed("run - --steps 0 --rule B2o/S2m34H", GLIDER);
    assert!(file.contains("rule = MAP") && printed("info -", &*file).starts_with("rule          B2o/S2m34H\n"));
    assert_eq!(json("info - --json", file)["rule"], "B2o/S2m34H");
}

#[test]
fn every_command_takes_more_states_and_other_grids() {
    let ship = "x = 2, y = 2, rule = BriansBrain:T9,0\n2B$2A!";
    let facts = json("info - --json --steps 1e20", ship);
    assert_eq!([&facts["topology"], &facts["grid"], &facts["rule"]], ["tube", "T9,0", "/2/3"]);
    assert_eq!((&facts["populations"], &facts["grid_height"]), (&json!(["2", "2"]), &json!(null)));
    assert!(printed("period -", ship).starts_with("spaceship, c orthogonal (proved)"));
    assert_eq!(json("period - --json --rule :K9*,7", ship)["period"], "14");
    assert_eq!(json("period examples/wireworld-clock.rle --json", "")["period"], "12");
    let populations = read(printed("soup 100x100 --rule WireWorld:S100 --density 0.3", "")).populations();
    assert!(populations.len() == 3 && populations.iter().all(|count| (900u32.into()..1100u32.into()).contains(count)));
    assert!(refusal("run - --steps 1 --format cells", ship).contains("rle and mc can"));
    assert!(refusal("run - --steps 1 --engine streamlife", ship).contains("only two states"));
    assert!(refusal("run - --steps 1 --engine hashlife --rule R17,C3,S5,B5", ship).contains("16"));
}

#[test]
fn a_rule_file_is_looked_for_beside_the_pattern_then_in_each_named_directory() {
    let folders = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let pattern = folders[0].path().join("cell.rle");
    fs::write(&pattern, "x = 1, y = 1, rule = Becomes\nA!").unwrap();
    let run = || {
        let mut command = lifeleap("run --steps 1 --rules");
        command.args([folders[1].path(), &pattern]).env("LIFELEAP_RULES", folders[2].path()).output().unwrap()
    };
    let message = String::from_utf8(run().stderr).unwrap();
    assert!(folders.iter().all(|folder| message.contains(folder.path().to_str().unwrap())), "{message}");
    for (folder, (state, letter)) in folders.iter().rev().zip((2..).zip(["B", "C", "D"])) {
        let table = format!("@TABLE\nn_states:5\nneighborhood:oneDimensional\nsymmetries:none\n100{state}");
        fs::write(folder.path().join("Becomes.rule"), table).unwrap();
        assert!(run().stdout.ends_with(format!("rule = Becomes\n{letter}!\n").as_bytes()));
    }
    let by_path = format!("x = 1, y = 1, rule = {}/Becomes\nA!", folders[0].path().display());
    assert!(refusal("info -", by_path).contains("never a path"));
}

#[test]
fn period_names_what_it_found_and_how_sure_it_is() {
    let expected = json!({"kind": "spaceship", "transient": "0", "period": "4", "dx": "1", "dy": "1", "exact_period": "398920000", "evidence": "proved"});
    assert_eq!(json("period - --json --torus 9973x10000", GLIDER), expected);
    assert!(printed("period xq4_6frc", "").starts_with("spaceship, c/2 orthogonal (proved)"));
    assert_eq!(json("period examples/gosper-gun.rle --json --region -1,0,37,9", "")["evidence"], "observed");
    let unknown = json("period examples/gosper-gun.rle --json --max-steps 100", "");
    assert_eq!((&unknown["kind"], &unknown["period"]), (&json!("unknown"), &json!(null)));
}

#[test]
fn a_soup_is_repeatable_and_has_its_density() {
    assert_eq!(printed("soup 8x2 --seed 0 --format contest", ""), "8 2 1 1 2 3 3\n.##.###.\n#.#.....\n");
    let population = cells_of(&read(printed("soup 200x100 --density 0.25 --seed 5", ""))).len();
    assert!((4700..5300).contains(&population));
    assert_eq!(printed("soup 3x1 --density 1 --rule B0/S8 --format contest", ""), "3 1 1 1 8 8 0\n###\n");
    assert_eq!(read(printed("soup 200x9 --world examples/multilife.toml", "")).populations().len(), 4);
}

#[test]
fn frames_go_to_numbered_files_or_one_gif_that_holds_them_all() {
    let folder = tempfile::tempdir().unwrap();
    for (name, size) in [("gen{}.mc.gz", ""), ("all.gif", "--size 10x10"), ("gen{}.png", "--size 10x10")] {
        lifeleap(&format!("run - --steps 8 --every 4 {size} -o"))
            .arg(folder.path().join(name))
            .write_stdin(GLIDER)
            .assert()
            .success();
    }
    let file = |name: String| fs::read(folder.path().join(name)).unwrap();
    let frames = Image::of_gif(&file("all.gif".into()));
    assert_eq!(frames.len(), 3);
    for (step, (image, _)) in [0, 4, 8].into_iter().zip(frames) {
        let pattern = read(file(format!("gen{step}.mc.gz")));
        image.assert_shows(&pattern, [0, 0], 2);
        Image::of_png(&file(format!("gen{step}.png"))).assert_shows(&pattern, [0, 0], 2);
    }
}

#[test]
fn a_bad_request_gets_one_line_and_exit_code_2() {
    for (arguments, cause) in [
        ("run - --steps 1 --format contest", "only a torus"),
        ("run - --steps 1 --torus 9x9 --rule B36/S23 --format contest", "cannot hold B36/S23"),
        ("run - --steps 1 --torus 2x9", "does not fit"),
        ("run - --steps 1 --rule Nowhere", "no Nowhere.rule was found"),
        ("run - --steps 9 --every 1 -o frames.rle", "have {} in its name"),
        ("run - --steps 1 -o glider.mcl", "only read"),
        ("run - --steps 9 --every 0", "at least 1"),
        ("run - --steps 1 --format toml", "with species"),
        ("run - --steps 1 --format png --size 99999x9", "from 2 to 8192"),
        ("run examples/multilife.toml --steps 1 --format cells", "as rle or mc"),
        ("run examples/multilife.toml --steps 1 --engine streamlife", "only two states"),
        ("info no-such-file.rle", "no-such-file.rle: "),
        ("soup 9x9 --density 2", "from 0 to 1"),
        ("view", "needs a terminal"),
        ("run - --steps 1 -o photo.jpg", ".png or .gif"),
        ("run - --steps 1 --size 9x9", "only for pictures"),
    ] {
        let message = refusal(arguments, GLIDER);
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    assert_eq!(refusal("info - --to 3", "#CXRLE Gen=5\no!"), "the pattern is already at generation 5, beyond 3");
    assert!(refusal("info -", "x = 1, y = 1\n\no?").starts_with("stdin:3:2: "));
}

#[test]
fn the_command_warns_when_a_file_loses_information() {
    let warning = |arguments, input: &str| {
        String::from_utf8(lifeleap(arguments).write_stdin(input).assert().success().get_output().stderr.clone())
            .unwrap()
    };
    assert_eq!(warning("info -", "x = 1, y = 1, rule = LifeHistory\nC!"), "");
    assert!(warning("info -", "x = 1, y = 1\no").contains("no '!'"));
    assert!(warning("run - --steps 1 --rule B03/S23 --format cells", GLIDER).contains("parity"));
    assert_eq!(warning("run - --steps 2 --rule B03/S23 --format cells", GLIDER), "");
}

#[test]
fn running_out_of_memory_saves_a_generation_that_can_be_resumed() {
    let folder = tempfile::tempdir().unwrap();
    let (path, soup) = (folder.path().join("seeds.mc"), printed("soup 30x30 --rule B2/S", ""));
    let failed = lifeleap("run - --steps 1500 --max-memory 256KiB -o").arg(&path).write_stdin(&*soup).assert().code(1);
    let message = String::from_utf8_lossy(&failed.get_output().stderr).into_owned();
    assert!(message.contains("needs at least") && message.contains("--to 1500"), "{message}");
    assert_eq!(json("info - --to 1500 --json", fs::read(path).unwrap()), json("info - --to 1500 --json", soup));
}

#[test]
fn a_count_of_threads_may_have_a_plus_sign_or_a_leading_zero() {
    let with = |threads: &str| printed(&format!("run examples/acorn.rle --steps 9 --threads {threads}"), "");
    assert_eq!([with("+2"), with("02")], [with("2"), with("2")]);
}

#[cfg(unix)]
#[test]
fn checkpoints_are_whole_after_a_kill_and_ctrl_c_saves_too() {
    for signal in ["-KILL", "-INT"] {
        let folder = tempfile::tempdir().unwrap();
        let [start, path] = ["start.rle", "out.rle"].map(|name| folder.path().join(name));
        fs::write(&start, printed("soup 300x300 --rule B2/S23:T300,300", "")).unwrap();
        let mut command = std::process::Command::new(LIFELEAP);
        command.args(["run", "--steps", "1e15", "--checkpoint", "1ms", "-o"]).args([&path, &start]);
        let child = crate::cli_support::with_default_signals(&mut command)
            .stderr(std::process::Stdio::piped())
            .spawn()
            .unwrap();
        crate::cli_support::wait_until("a checkpoint", || {
            fs::read_to_string(&path).is_ok_and(|text| text.contains("Gen="))
        });
        std::process::Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        let ended = child.wait_with_output().unwrap();
        let (saved, mut straight) = (read(fs::read(&path).unwrap()), read(fs::read(&start).unwrap()));
        straight.advance(saved.generation().clone()).unwrap();
        assert_eq!(common::written(&saved, lifeleap::Format::Rle), common::written(&straight, lifeleap::Format::Rle));
        if signal == "-INT" {
            assert_eq!(ended.status.code(), Some(1));
            assert!(
                String::from_utf8_lossy(&ended.stderr).contains(&format!("generation {} is saved", saved.generation()))
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_output_that_cannot_be_written_is_an_error_and_is_found_before_the_run() {
    for (arguments, cause) in [
        ("--steps 1 -o /dev/full", "No space left"),
        ("--steps 1e15 --rule B2/S -o /proc/out.rle", "cannot write /proc/out.rle"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let mut run = crate::cli_support::lifeleap_in(&folder, &format!("run - {arguments}"));
        assert!(crate::cli_support::messages(run.write_stdin(GLIDER), 1).contains(cause));
    }
}

#[test]
fn shells_and_man_get_their_help() {
    assert!(printed("completions bash", "").contains("--max-memory"));
    assert!(printed("man", "").contains(".TH lifeleap 1"));
}

#[test]
#[cfg(not(feature = "gpu"))]
fn a_build_without_the_gpu_says_how_to_get_it() {
    assert!(refusal("--engine gpu", "1 1 1 1 2 3 3\n.\n").contains("LIFELEAP_GPU=on"));
    assert_eq!(printed("--gpu on", "1 1 1 1 2 3 3\n.\n"), ".\n");
}
