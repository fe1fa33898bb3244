//! Times multi-species Life beside the direct algorithm, in which each live cell adds to the tallies of the cells that
//! see it.

use crate::Outcome;
use lifeleap::{Pattern, Rule, Settings, Size, Species, Topology, Viewport};
use std::num::NonZeroUsize;
use std::time::Instant;

const SIDE: usize = 2048;
/// The width of an empty margin around the world, which takes the additions that fall outside it.
const MARGIN: usize = 3;
const STRIDE: usize = SIDE + 2 * MARGIN;
const STEPS: u32 = 100;

/// Returns the states of a `world` and its margin, in reading order.
fn field_of(world: &Pattern) -> Vec<u8> {
    let corner = -((STRIDE / 2) as i64);
    world
        .snapshot()
        .unwrap()
        .shades(&Viewport::new(corner, corner, 0, STRIDE, STRIDE))
        .into_iter()
        .map(|shade| shade.state)
        .collect()
}

/// Advances `field` by one step of the direct algorithm. `tallies` is scratch space, with a count for each cell and
/// species.
fn mark_and_tally(field: &mut [u8], list: &[Species], tallies: &mut [u8]) {
    let marks = |species: &Species| {
        species.neighbourhood.offsets().map(|[dx, dy]| -(isize::from(dy) * STRIDE as isize + isize::from(dx))).collect()
    };
    let marks: Vec<Vec<isize>> = list.iter().map(marks).collect();
    let sets: Vec<[u64; 2]> = list
        .iter()
        .map(|species| [&species.birth, &species.survival].map(|set| set.iter().map(|count| 1 << count).sum()))
        .collect();
    tallies.fill(0);
    for (cell, kind) in
        field.iter().enumerate().filter_map(|(cell, state)| Some((cell, usize::from(state.checked_sub(1)?))))
    {
        marks[kind].iter().for_each(|&offset| tallies[cell.wrapping_add_signed(offset) * list.len() + kind] += 1);
    }
    for cell in (MARGIN..MARGIN + SIDE).flat_map(|y| y * STRIDE + MARGIN..y * STRIDE + MARGIN + SIDE) {
        let (holder, tallies) = (field[cell], &tallies[cell * list.len()..][..list.len()]);
        field[cell] = 0;
        for (((species, [birth, survival]), &tally), state) in list.iter().zip(&sets).zip(tallies).zip(1..) {
            let seen = if species.observe_others { tallies.iter().sum() } else { tally };
            let is_born = (holder == 0 || species.push_out) && birth >> tally & 1 == 1;
            if if holder == state { survival >> seen & 1 == 1 } else { is_born } {
                field[cell] = state;
            }
        }
    }
}

pub fn run() -> Outcome {
    let list =
        Pattern::read(&include_bytes!("../multilife.toml")[..], &Settings::default())?.automaton().species().to_vec();
    let size = Size::new(SIDE as u64, SIDE as u64)?;
    let soup = |threads| {
        let mut settings = Settings::default();
        settings.threads = NonZeroUsize::new(threads);
        let mut world = Pattern::new(Rule::life(), Topology::Bounded(size), &settings)?;
        world.set_species(list.clone())?;
        world.fill_randomly(&size.rect(), 0.6, 1).map(|()| world)
    };
    let (mut field, mut tallies, started) =
        (field_of(&soup(1)?), vec![0; STRIDE * STRIDE * list.len()], Instant::now());
    (0..STEPS).for_each(|_| mark_and_tally(&mut field, &list, &mut tallies));
    let direct = started.elapsed().as_secs_f64();
    println!(
        "| {STEPS} steps of four species on {SIDE} x {SIDE} | seconds | speed |\n|---|--:|--:|\n| mark and tally | {direct:.3} | 1 |"
    );
    for (name, threads) in [("one thread", 1), ("every core", 0)] {
        let (mut world, started) = (soup(threads)?, Instant::now());
        world.advance(STEPS)?;
        let seconds = started.elapsed().as_secs_f64();
        if field_of(&world) != field {
            return Err("the two algorithms disagree".into());
        }
        println!("| lifeleap, {name} | {seconds:.3} | {:.0} |", direct / seconds);
    }
    Ok(())
}
