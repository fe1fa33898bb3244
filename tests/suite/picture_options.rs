//! Tests what `run` draws under each of its picture options.

use crate::cli_support::{lifeleap, refusal};
use crate::common::{GLIDER, cells_of, example, read};
use crate::pictures::Image;
use lifeleap::{BigInt, BigUint, Transform};
use std::collections::BTreeSet;

const BLACK: [u8; 3] = [0; 3];
const WHITE: [u8; 3] = [255; 3];

fn drawn(arguments: &str, input: &str) -> Vec<u8> {
    lifeleap(&format!("run {arguments}")).write_stdin(input).assert().success().stderr("").get_output().stdout.clone()
}

fn png(arguments: &str, input: &str) -> Image {
    Image::of_png(&drawn(&format!("{arguments} --format png"), input))
}

fn gif(arguments: &str, input: &str) -> Vec<Image> {
    Image::of_gif(&drawn(&format!("{arguments} --format gif"), input)).into_iter().map(|(image, _)| image).collect()
}

impl Image {
    fn sides(&self) -> [usize; 2] {
        [self.width, self.pixels.len() / self.width]
    }

    fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }

    /// Returns the cells whose pixels pass `test`, where each cell is one pixel and the first is at (left, top).
    fn cells(&self, [left, top]: [i64; 2], test: impl Fn([u8; 3]) -> bool) -> BTreeSet<(i64, i64)> {
        let passing = (0..self.pixels.len()).filter(|&at| test(self.pixels[at]));
        passing.map(|at| (left + (at % self.width) as i64, top + (at / self.width) as i64)).collect()
    }
}

#[test]
fn a_margin_is_in_cells_or_a_share_of_the_longer_side() {
    png("- --steps 0 --margin 2", GLIDER).assert_shows(&read(GLIDER), [-2, -2], 16);
    let gun = png("examples/gosper-gun.rle --steps 0 --margin 10%", "");
    assert_eq!(gun.sides(), [44 * 14, 17 * 14]);
    gun.assert_shows(&example("gosper-gun.rle"), [-4, -4], 14);
}

#[test]
fn a_theme_and_chosen_colours_replace_those_of_the_rule() {
    for (options, colours) in [
        ("", [[255, 0, 0], BLACK, [255, 255, 0]]),
        ("--theme light", [[255, 0, 0], WHITE, [180, 180, 0]]),
        ("--colours 102030,#405060", [[64, 80, 96], [16, 32, 48], [255, 255, 0]]),
        ("--theme light --colors 2=00ff00,0=f0f0f0", [[255, 0, 0], [240; 3], [0, 255, 0]]),
    ] {
        let image = png(&format!("- --steps 0 {options}"), "x = 3, y = 1, rule = /2/3\nA.B!");
        assert_eq!([0, 16, 32].map(|x| image.at(x, 0)), colours, "{options}");
    }
    let light = png("- --steps 0 --theme light", GLIDER);
    assert_eq!([light.at(0, 0), light.at(16, 0)], [WHITE, BLACK]);
    // With the trail and the grid, these are more colours than a palette has.
    let crowded = png("- --steps 0 --grid --trail history", "x = 3, y = 1, rule = /2/256\nA.yO!");
    assert_eq!([1, 17, 33].map(|x| crowded.at(x, 1)), [[255, 0, 0], BLACK, [255, 255, 0]]);
}

#[test]
fn grid_lines_take_the_first_pixel_of_each_cell_unless_cells_are_small() {
    let (plain, ruled) = (png("- --steps 0", GLIDER), png("- --steps 0 --grid", GLIDER));
    for (x, y) in (0..48).flat_map(|x| (0..48).map(move |y| (x, y))) {
        assert_eq!(ruled.at(x, y), if x % 16 == 0 || y % 16 == 0 { [41; 3] } else { plain.at(x, y) });
    }
    let small = lifeleap("run - --steps 0 --grid --size 9x9 --format png").write_stdin(GLIDER).output().unwrap();
    Image::of_png(&small.stdout).assert_shows(&read(GLIDER), [0, 0], 3);
    assert!(String::from_utf8_lossy(&small.stderr).contains("too small for grid lines"));
}

#[test]
fn a_caption_spells_each_frames_generation_beneath_the_cells() {
    let frames = gif("xs4_33 --at 7,1e100 --size 200x46 --caption", "");
    for (frame, text) in frames.iter().zip(["generation 7", "generation 1.00e100"]) {
        let lit = |(index, letter): (usize, u8)| {
            let rows = font8x8::legacy::BASIC_LEGACY[usize::from(letter)];
            let dots = (0..64).filter(move |at| rows[at / 8] >> (at % 8) & 1 == 1);
            dots.map(move |at| ((4 + 8 * index + at % 8) as i64, (35 + at / 8) as i64))
        };
        let block = (0..32 * 32).map(|at| (84 + at % 32, at / 32));
        assert_eq!(
            frame.cells([0, 0], |pixel| pixel == WHITE),
            text.bytes().enumerate().flat_map(lit).chain(block).collect()
        );
    }
    assert_eq!(png("xs4_33 --steps 0 --caption=é{}", "").sides(), [14 * 8, 32 + 14]);
}

#[test]
fn a_history_shows_every_cell_that_has_lived_between_frames_too() {
    let diehard = "x = 8, y = 3\n6bo$2o$bo3b3o!";
    let (mut pattern, mut lived) = (read(diehard), BTreeSet::new());
    let frames = gif("- --steps 140 --every 70 --trail history --viewport -30,-30,60,60 --size 60x60", diehard);
    for generation in 0..=140 {
        lived.extend(cells_of(&pattern));
        if generation % 70 == 0 {
            let frame = &frames[generation / 70];
            assert_eq!(frame.cells([-30, -30], |pixel| pixel != BLACK), lived);
            assert_eq!(frame.cells([-30, -30], |pixel| pixel == WHITE), cells_of(&pattern).into_iter().collect());
        }
        pattern.advance(1u32).unwrap();
    }
    // Nothing is alive at the end, and the picture holds all the history.
    let whole = png("- --steps 140 --trail history", diehard);
    assert_eq!(whole.cells([0, 0], |pixel| pixel != BLACK).len(), lived.len() * 256);
}

#[test]
fn age_tells_the_middle_of_a_blinker_from_its_ends() {
    let colours = |steps| {
        let image = png(&format!("- --steps {steps} --trail age"), "3o!");
        [0, 16, 32].map(|x| image.at(x, 0))
    };
    assert_eq!([colours(0), colours(64)], [[WHITE; 3], [WHITE, [0x2f, 0x7f, 0xf0], WHITE]]);
    assert!(![WHITE, colours(64)[1]].contains(&colours(4)[1]));
}

#[test]
fn the_core_is_what_stays_when_the_ships_that_leave_are_left_out() {
    let mut acorn = example("acorn.rle");
    let found = acorn.identify(10_000u32, |_| std::ops::ControlFlow::Continue(())).unwrap();
    let staying = found.objects.iter().filter(|object| (object.dx, object.dy) == (0, 0));
    let near = |at: &BigInt| i64::try_from(at).unwrap();
    let cells = staying.flat_map(|it| it.cells.iter().map(|(dx, dy)| (near(&it.x) + dx, near(&it.y) + dy, 1)));
    let mut ash = read("x = 0, y = 0\n!");
    ash.set_cells(cells).unwrap();
    let bounds = ash.bounds().unwrap();
    for steps in ["5206", "1e30"] {
        let image = png(&format!("examples/acorn.rle --steps {steps} --fit core"), "");
        assert_eq!(image.sides().map(BigUint::from), [&bounds.width, &bounds.height].map(|side| side * 2u32));
        image.assert_shows(&ash, [near(&bounds.x), near(&bounds.y)], 2);
    }
    let sides = |arguments: &str, input| png(&format!("{arguments} --fit core"), input).sides().map(|side| side / 16);
    assert_eq!(sides("examples/gosper-gun.rle --steps 3e100", ""), [36, 9]);
    assert_eq!(sides("- --steps 100", GLIDER), [3, 3]);
    assert_eq!(sides("- --steps 0", "bo$2bo$3o8$10b2o$10b2o!"), [12, 12], "this glider is on its way in");
}

#[test]
fn a_followed_ship_stays_where_it_is_however_it_is_turned() {
    for transform in Transform::ALL {
        let frames = gif(&format!("xq4_6frc --steps 400 --every 100 --follow --grid --transform {transform}"), "");
        assert!(frames.len() == 5 && frames.iter().all(|frame| frame.pixels == frames[0].pixels));
        assert!(frames[0].pixels.contains(&WHITE) && frames[0].pixels.len() == 5 * 4 * 256);
    }
    // A view that moves by a quarter of a cell in a step leaves a block behind at that pace.
    let frames = gif("xs4_33 --steps 3 --every 1 --follow=1,0,4 --viewport -1,0,3,2", "");
    let edges = frames.iter().map(|frame| frame.pixels.iter().position(|&pixel| pixel == WHITE));
    assert_eq!(Vec::from_iter(edges.flatten()), [16, 12, 8, 4]);
}

#[test]
fn a_loop_is_one_period_and_its_next_frame_would_be_its_first() {
    let pre_block = "2o$o!";
    for (subject, input, period) in [
        ("xp15_4r4z4r4", "", 15),
        ("- --steps 0", pre_block, 1),
        ("xq4_153 --grid --margin 3", "", 4),
        ("xq4_153 --trail history --margin 9", "", 4),
        ("xq4_153 --torus 6x6", "", 24),
        ("examples/gosper-gun.rle --margin 20", "", 30),
        ("examples/gosper-gun.rle --margin 5 --trail age", "", 30),
        ("examples/gosper-gun.rle --margin 5 --trail history --steps 10^20", "", 30),
        ("xq4_153 --trail history --margin 30 --size 70x70 --steps 10^9", "", 4),
        ("examples/acorn.rle", "", 2),
        (
            "examples/wireworld-clock.rle",
            "",
            example("wireworld-clock.rle").period(999u32, |_| {}).unwrap().unwrap().period.try_into().unwrap(),
        ),
    ] {
        let (once, twice) = (gif(&format!("{subject} --loop"), input), format!("--loop={}", 2 * period));
        let distinct = BTreeSet::from_iter(once.iter().map(|frame| &frame.pixels));
        assert_eq!([once.len(), distinct.len()], [period; 2], "{subject}");
        let follow = if subject.starts_with("xq") && !subject.contains("torus") { "--follow" } else { "" };
        let start = if subject.contains("acorn") { "--steps 5206" } else { "" };
        let twice = gif(&format!("{subject} {twice} {follow} {start}"), input);
        assert!((0..period).all(|at| twice[at].pixels == twice[at + period].pixels), "{subject}");
        assert!(twice.iter().all(|frame| distinct.contains(&frame.pixels)), "{subject}");
    }
    assert_eq!([2, 3].map(|every| gif(&format!("xp15_4r4z4r4 --loop --every {every}"), "").len()), [15, 5]);
}

#[test]
fn a_long_runs_trail_shows_its_first_and_last_generations_in_full() {
    for trail in ["history", "age"] {
        // These are a whole number of the gun's periods apart.
        let [near, far] = ["1000", "10^30"].map(|steps| {
            let view = "--viewport 0,0,60,40 --size 60x40";
            png(&format!("examples/gosper-gun.rle --steps {steps} --trail {trail} {view}"), "").pixels
        });
        assert!(near == far, "{trail}");
    }
}

#[test]
fn picture_options_that_cannot_be_met_are_refused() {
    for (arguments, cause) in [
        ("xs4_33 --steps 1 --grid", "only for pictures"),
        ("xs4_33 --loop", "only for pictures"),
        ("xs4_33 --steps 1 --format png --colours 2=ffffff", "state 2, but the last is 1"),
        ("xs4_33 --steps 1 --format png --caption --size 99x15", "too few for a caption"),
        ("xs4_33 --steps 1 --format png --follow", "no spaceship or puffer"),
        ("xq4_153 --steps 1 --format png --follow --torus 9x9", "endless space"),
        ("xq4_153 --format gif --loop --torus 99x100", "over 10000 frames"),
        ("xq4_153 --format gif --loop --every x2", "even gaps"),
        ("xp2_7 --format gif --loop=3", "not seen to repeat after 3 steps"),
    ] {
        let message = refusal(&format!("run {arguments}"), "");
        assert!(message.contains(cause), "{arguments}: {message}");
    }
}
