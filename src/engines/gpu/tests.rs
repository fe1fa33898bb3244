//! Tests the real shaders against the naive simulator, on the best adapter that there is. A software one will do.

use super::device::LONGEST_DISPATCH;
use super::layout::{GREATEST_DEPTH, TileShape};
use super::*;
use crate::base::error::Error;
use crate::base::memory::Budget;
use crate::model::automaton::System;
use crate::model::bitmap::Bitmap;
use crate::model::rule::Rule;
use crate::model::settings::Interrupt;
use crate::model::topology::{Size, Topology};
use crate::naive::{self, Board};
use std::sync::Arc;

const SMALLEST: TileShape = TileShape { words: 4, rows: 1, threads: 128 };

/// A rule with no symmetry, so that no two directions can be confused.
fn lopsided(cells: [[bool; 3]; 3]) -> bool {
    cells[0][0] ^ (cells[0][1] & cells[1][2]) ^ cells[2][1] ^ (cells[1][0] | cells[2][2]) ^ (cells[2][0] & cells[1][1])
}

fn device() -> Arc<Device> {
    Device::shared(Software::Allowed).unwrap()
}

fn shader_rule(rule: Rule, topology: fn(Size) -> Topology) -> ShaderRule {
    ShaderRule::of(&System::of_rule(rule, topology(Size::new(1, 1).unwrap()))).unwrap()
}

/// Returns `board` on the GPU and on the host. The GPU is taken to be fast, so its dispatches have their full depth.
fn upload(program: &Program, board: &Board) -> (Gpu, [Bitmap; 1]) {
    let layers = [Bitmap::of_board(board)];
    let mut gpu = Gpu::new(program.clone(), &layers, &Budget::UNLIMITED).unwrap();
    gpu.step_seconds = 1e-9;
    (gpu, layers)
}

fn after(program: &Program, board: &Board, steps: u64) -> Bitmap {
    let (mut gpu, mut layers) = upload(program, board);
    assert_eq!(gpu.advance(steps, false, NextSteps::AtMost(0), &mut layers, &Interrupt::default()).unwrap(), steps);
    let [bitmap] = layers;
    bitmap
}

#[test]
fn tiles_of_every_width_and_height_fit_together() {
    // There are at least two tiles each way, whatever their shape, and one dispatch uses all of its halo.
    let (start, steps) = (Board::soup(470, 990, 1), u64::from(GREATEST_DEPTH) + 3);
    let [joined, walled] = [start.after(steps, &lopsided), start.after_within_walls(steps, &lopsided)];
    let shapes = TileShape::all().filter(|shape| (shape.threads == 256) == (shape.rows == 4));
    for (number, shape) in shapes.enumerate() {
        let (topology, expected): (fn(_) -> _, _) =
            if number % 2 == 0 { (Topology::Torus, &joined) } else { (Topology::Bounded, &walled) };
        let program = Program::new(&device(), shader_rule(Rule::of_definition(&lopsided), topology), shape).unwrap();
        assert!(Layout::new([470, 990], 1).tiles(shape, GREATEST_DEPTH).iter().all(|&count| count > 1));
        assert!(after(&program, &start, steps) == Bitmap::of_board(expected), "{shape:?}");
    }
}

#[test]
fn the_shader_for_every_shape_and_number_of_layers_is_valid() {
    for rule in ["B0/S2:P9,9", "345/2/4:T9,9", "2/13/200"] {
        let (automaton, topology) = rule.split_once(':').map_or((rule, Topology::Plane), |(automaton, grid)| {
            let size = Size::new(9, 9).unwrap();
            (automaton, if grid.starts_with('T') { Topology::Torus(size) } else { Topology::Bounded(size) })
        });
        let shader_rule = ShaderRule::of(&System::new(automaton.parse().unwrap(), topology).unwrap()).unwrap();
        for shape in device().shapes(Layout::new([9, 9], shader_rule.layers())).unwrap() {
            let source = wgpu::ShaderSource::Wgsl(shader_rule.source(shape).into());
            let module = wgpu::ShaderModuleDescriptor { label: None, source };
            device().attempt(|raw, _| raw.create_shader_module(module)).unwrap();
        }
    }
}

#[test]
fn no_loop_over_registers_is_left_to_the_driver() {
    let source = shader_rule(Rule::life(), Topology::Torus).source(SMALLEST);
    let loops: Vec<_> = source.lines().filter(|line| line.starts_with("for ")).collect();
    assert_eq!(loops, ["for (var taken = 1u; taken <= params.steps; taken++) {"]);
}

#[test]
fn steps_taken_in_advance_are_used_if_they_are_wanted_and_dropped_if_not() {
    // Empty space flips under this rule, so each dispatch must know its parity too.
    let (mut board, definition) = (Board::soup(75, 41, 1), naive::contest_rule([2, 4, 0]));
    let program =
        Program::new(&device(), shader_rule(Rule::of_definition(&definition), Topology::Torus), SMALLEST).unwrap();
    let ((mut gpu, mut layers), mut random) = (upload(&program, &board), fastrand::Rng::with_seed(1));
    let (mut generation, mut outcomes) = (0, std::collections::BTreeSet::new());
    for _ in 0..80 {
        let [steps, next] = [(); 2].map(|()| random.choice([1, 2, 7, 33]).unwrap());
        let expected = if random.bool() { NextSteps::Exactly(next) } else { NextSteps::AtMost(next) };
        outcomes.insert((steps.cmp(&gpu.lead()), gpu.lead.is_staged));
        gpu.advance(steps, generation % 2 == 1, expected, &mut layers, &Interrupt::default()).unwrap();
        (board, generation) = (board.after(steps, &definition), generation + steps);
        let stored = Board::from_fn(75, 41, |x, y| board.get(x, y) != (generation % 2 == 1));
        assert!(layers[0] == Bitmap::of_board(&stored) && gpu.lead() > 0, "at {generation}");
    }
    assert_eq!(outcomes.len(), 6, "{outcomes:?}");
}

#[test]
fn an_interrupt_ends_a_long_advance_at_a_finished_generation() {
    let (start, interrupt) = (Board::soup(50, 50, 1), Interrupt::default());
    let program =
        Program::new(&device(), shader_rule(Rule::of_definition(&lopsided), Topology::Torus), SMALLEST).unwrap();
    let mut layers = [Bitmap::of_board(&start)];
    let mut gpu = Gpu::new(program, &layers, &Budget::UNLIMITED).unwrap();
    // A GPU that is this slow takes one step in a dispatch, and one dispatch in a submission.
    gpu.step_seconds = LONGEST_DISPATCH;
    interrupt.trigger();
    assert_eq!(gpu.advance(u64::MAX, false, NextSteps::AtMost(9), &mut layers, &interrupt).unwrap(), 1);
    assert!(layers[0] == Bitmap::of_board(&start.step(&lopsided)) && gpu.lead() == 0);
}

#[test]
fn the_gpu_tells_whether_every_cell_is_as_it_was_marked() {
    // Under this rule every cell moves east.
    let east = shader_rule(Rule::of_definition(&|cells: [[bool; 3]; 3]| cells[1][0]), Topology::Torus);
    let program = Program::new(&device(), east, SMALLEST).unwrap();
    for lone in [(0, 0), (599, 36), (333, 17)] {
        let start = Board::from_fn(600, 37, |x, y| (x % 3 == 0) != ((x, y) == lone));
        let (mut gpu, mut layers) = upload(&program, &start);
        let mut advance = |gpu: &mut Gpu, steps, next| {
            gpu.advance(steps, false, NextSteps::Exactly(next), &mut layers, &Interrupt::default()).unwrap();
            (gpu.is_at_mark(), gpu.hashes())
        };
        let (unmarked, first) = advance(&mut gpu, 5, 600);
        assert!(unmarked.is_none() && gpu.mark());
        let [(back, same), (nearly, moved)] = [600, 3].map(|steps| advance(&mut gpu, steps, 3));
        assert_eq!((back, nearly), (Some(true), Some(false)));
        assert!(same.exact == first.exact && moved.exact != first.exact);
        assert_eq!(
            moved.shift_invariant,
            Some(crate::kernel::counts::profile(&layers[0], crate::Isa::best(), &Budget::UNLIMITED).unwrap().key)
        );
    }
}

#[test]
fn a_lost_device_leaves_the_cells_as_they_were() {
    let (start, device) = (Board::soup(50, 50, 1), Device::open(Software::Allowed).unwrap());
    let program =
        Program::new(&device, shader_rule(Rule::of_definition(&lopsided), Topology::Torus), SMALLEST).unwrap();
    let ((mut gpu, mut layers), interrupt) = (upload(&program, &start), Interrupt::default());
    gpu.advance(5, false, NextSteps::Exactly(5), &mut layers, &interrupt).unwrap();
    device.destroy();
    let outcome = gpu.advance(5, true, NextSteps::AtMost(0), &mut layers, &interrupt);
    assert!(matches!(&outcome, Err(Error::Gpu(message)) if message.contains("was lost")), "{outcome:?}");
    assert!(layers[0] == Bitmap::of_board(&start.after(5, &lopsided)) && device.is_lost());
}

#[test]
fn a_trial_gives_a_correct_program_and_its_times() {
    let (start, layout) = (Board::soup(100, 80, 1), Layout::new([100, 80], 1));
    let shader_rule = shader_rule(Rule::of_definition(&lopsided), Topology::Torus);
    let program =
        Program::tuned(&device(), shader_rule, layout, 1e6, &Budget::UNLIMITED, &Interrupt::default()).unwrap();
    assert!(program.timing().is_some_and(|timing| timing.step > 0.0 && timing.download > 0.0) && program.tile().tuned);
    assert!(after(&program, &start, 70) == Bitmap::of_board(&start.after(70, &lopsided)));
}

#[test]
fn each_limit_of_a_device_rules_out_the_shapes_that_pass_it() {
    let (contest, least) = (Layout::new([10_000; 2], 1), wgpu::Limits::downlevel_defaults());
    let shapes = |layout: Layout, limits: &wgpu::Limits| layout.shapes(limits, 16_384);
    let roomy = wgpu::Limits { max_compute_workgroup_storage_size: 32 << 10, ..least.clone() };
    assert_eq!(shapes(contest, &roomy)[0], TileShape { words: 16, rows: 4, threads: 256 });
    assert!(shapes(contest, &least).iter().all(|shape| shape.words * shape.threads <= 1024));
    assert_eq!(shapes(Layout::new([200; 2], 1), &roomy)[0].sides()[0], 128);
    assert!(shapes(Layout::new([10_000; 2], 8), &roomy).iter().all(|shape| shape.words * shape.rows <= 8));
    let few_threads = wgpu::Limits { max_compute_invocations_per_workgroup: 128, ..roomy.clone() };
    assert!(shapes(contest, &few_threads).iter().all(|shape| shape.threads == 128));
    // The larger grid has too many bytes for a binding, and the wider one below too many tiles for a dispatch.
    assert_eq!([[33_000; 2], [32_000; 2]].map(|sides| shapes(Layout::new(sides, 1), &roomy).is_empty()), [true, false]);
    let large_buffers = wgpu::Limits { max_storage_buffer_binding_size: 1 << 30, max_buffer_size: 1 << 30, ..roomy };
    let is_refused = |width| shapes(Layout::new([width, 1], 1), &large_buffers).is_empty();
    assert_eq!([65_535 * 448, 65_535 * 448 + 1].map(is_refused), [false, true]);
}
