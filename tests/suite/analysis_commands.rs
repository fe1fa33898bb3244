//! Tests the commands and options that say what a pattern is, cut it, combine it, compare it and search it.

use crate::cli_support::*;
use crate::common::GLIDER;
use serde_json::json;

const GUN: &str = "examples/gosper-gun.rle";

#[test]
fn identify_gives_its_facts_as_text_and_as_json() {
    let boat_and_glider = "x = 13, y = 3\nbo8b2o$2bo7bobo$3o8bo!";
    let expected = json!({
        "kind": "settles", "evidence": "proved", "apgcode": null, "period": null, "dx": null, "dy": null,
        "transient": null, "exact_period": null, "lifespan": "0", "population": "10", "growth": null, "steps": "0",
        "emits": null, "census": {"xq4_153": "1", "xs5_253": "1"},
        "objects": [
            {"apgcode": "xq4_153", "x": "0", "y": "0", "period": "4", "dx": "1", "dy": "1"},
            {"apgcode": "xs5_253", "x": "10", "y": "0", "period": "1"},
        ],
    });
    assert_eq!(json("identify - --json", boat_and_glider), expected);
    let gun = json(&format!("identify {GUN} --json --max-steps 5000"), "");
    assert_eq!(
        [&gun["kind"], &gun["evidence"], &gun["period"], &gun["emits"]["xq4_153"]],
        ["gun", "observed", "30", "1"]
    );
    let ship = "spaceship, c/4 diagonal (proved)\napgcode       xq4_153\nperiod        4\ndisplacement  (1, 1)\npopulation    5\n";
    assert_eq!(printed("identify -", GLIDER), ship);
    assert!(printed("identify examples/acorn.rle --max-steps 100", "").starts_with("unknown: "));
    assert_eq!(json("identify examples/acorn.rle --max-steps 100 --json", "").get("timed_out"), None);
    assert_eq!(printed("identify - --torus 8x8", GLIDER), printed("period - --torus 8x8", GLIDER));
}

#[test]
fn period_takes_a_period_to_expect_and_says_when_a_box_is_always_empty() {
    assert_eq!(json("period xp15_4r4z4r4 --expect 60 --json", "")["period"], "15");
    assert!(printed("period xs4_33 --region 9,9,2,2", "").starts_with("always empty"));
    assert_eq!(json("period xs4_33 --region 9,9,2,2 --json", "")["kind"], "dies");
}

#[test]
fn a_refuted_period_is_told_from_one_that_was_not_decided() {
    let refuted = |options: &str| json(&format!("period xp15_4r4z4r4 {options} --json"), "").get("refuted").cloned();
    assert_eq!(
        ["--expect 20", "--expect 60", "--max-steps 9"].map(refuted),
        [Some(json!(true)), Some(json!(false)), None]
    );
    assert_eq!(printed("period xp15_4r4z4r4 --expect 20", ""), "refuted (proved): it is not the same after 20 steps\n");
    assert_eq!(printed("period xp15_4r4z4r4 --max-steps 9", ""), "unknown: no repeat was found within 9 steps\n");
}

#[test]
fn a_box_does_not_die_if_its_glider_comes_back_round_the_grid() {
    let watch =
        |grid: &str| json(&format!("period - --region -5,-5,10,10 --max-steps 1e4 --json --rule Life{grid}"), GLIDER);
    for grid in [":T100000,99999", ":T100000+7,99999", ":K100000*,99999"] {
        assert_eq!(watch(grid)["kind"], "unknown", "{grid}");
    }
    assert_eq!([&watch("")["kind"], &watch(":T40,40")["period"]], ["dies", "160"]);
}

#[test]
#[ignore = "it waits for the clock, which takes 30 seconds"]
fn identify_says_when_its_clock_stopped_it() {
    let chaos = printed("soup 2000x2000 --rule B2/S:T2000,2000", "");
    std::thread::scope(|scope| {
        scope.spawn(|| assert!(printed("identify -", &*chaos).contains("\ntimed out: ")));
        assert_eq!(json("identify - --json", &*chaos)["timed_out"], true);
    });
}

#[test]
fn what_is_written_is_cropped_then_turned_then_moved() {
    let cells = printed("run - --steps 0 --move -10,1e3 --transform rcw --crop 1,1,9,9 --format life106", GLIDER);
    assert_eq!(
        cells.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>(),
        ["-12 1001", "-12 1002", "-11 1002"]
    );
    assert_eq!(json(&format!("info {GUN} --steps 3e100 --crop 0,0,36,9 --json"), "")["population"], "36");
    assert_eq!(printed(&format!("run {GUN} --steps 3e100 --crop 0,4,2,2 --format apgcode"), ""), "xs4_33\n");
    assert!(refusal("run - --steps 0 --format apgcode", "x = 1, y = 1\no!").starts_with("only a still life"));
    assert_eq!(printed("run - --steps 5 --format apgcode", GLIDER), include_str!("../fixtures/0.2/glider.apgcode"));
    assert_eq!(json("info tests/fixtures/0.2/glider.apgcode --json", "")["population"], "5");
}

#[test]
fn a_series_may_be_listed_or_doubled_and_ends_at_a_hit() {
    let generations = |options: &str| {
        let series = printed(&format!("info - {options}"), GLIDER);
        series.lines().skip(1).map(|row| row.split(',').next().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(generations("--at 1e6,1e3,1000"), "1000 1000000");
    assert_eq!(generations("--at 7 --steps 9"), "7 9");
    assert_eq!(generations("--every x2 --steps 10"), "0 1 2 4 8 10");
    assert_eq!(generations("--every 4 --until-hit -9,5,99,1"), "0 4 8 9");
    assert_eq!(refusal("info - --at 10 --steps 9", GLIDER), "--at 10 is beyond the last step, 9");
    for (steps, generation, is_hit) in [(8, "8", false), (9, "9", true), (1000, "9", true)] {
        let facts = json(&format!("info - --until-hit -9,5,99,1 --steps {steps} --json"), GLIDER);
        assert_eq!((&facts["generation"], &facts["hit"]), (&json!(generation), &json!(is_hit)));
    }
    let miss = lifeleap("run - --until-hit -9,-9,1,1 --steps 4").write_stdin(GLIDER).assert().success();
    miss.stderr("lifeleap: nothing entered the box within 4 steps\n");
    assert!(refusal("info - --torus 9x9 --until-hit 5,5,2,2", GLIDER).starts_with("the box lies outside the "));
    lifeleap("run -").write_stdin(GLIDER).assert().code(2);
}

#[test]
fn patterns_are_combined_compared_and_searched() {
    let population = |operation: &str| {
        json("info - --json", printed(&format!("combine {operation} - xs4_33 xp2_7"), GLIDER))["population"].clone()
    };
    assert_eq!(["or", "and", "xor", "minus"].map(population), ["8", "0", "4", "3"]);
    for (arguments, code, verdict) in [
        ("- xq4_153", 1, "different: 5 and 5 live cells\n"),
        ("- xq4_153 --up-to shift", 1, "different: 5 and 5 live cells\n"),
        ("- xq4_153 --up-to symmetry", 0, "the same after --transform flip_y --move 0,2\n"),
        ("xs4_33 xs4_33", 0, ""),
        ("xs4_33 xs4_033 --up-to shift", 0, "the same after --move 1,0\n"),
        ("xs4_33 missing.rle", 2, ""),
        ("- -", 2, ""),
    ] {
        lifeleap(&format!("diff {arguments}")).write_stdin(GLIDER).assert().code(code).stdout(verdict);
    }
    let large = printed("soup 2000x2000", "");
    lifeleap("diff - xs4_33 --max-memory 64KiB").write_stdin(large).assert().code(2);
    assert_eq!(printed(&format!("find xs4_33 {GUN}"), ""), "x,y,transform\n34,2,identity\n0,4,identity\n");
    assert_eq!(printed("find xq4_153 -", GLIDER), "x,y,transform\n");
    assert_eq!(printed("find xq4_153 - --any-orientation", GLIDER), "x,y,transform\n0,0,flip_y\n");
    assert_eq!(refusal("find - xs4_33", "x = 0, y = 0\n!"), "the pattern to find has no live cells");
}
