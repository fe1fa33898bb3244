//! Tests of the rule for choosing an engine, on made-up estimates.

use super::*;
use crate::model::stats::Method;

const LONG_RUN: Outlook = Outlook { steps: 1e5, activity: 1.0, size: 1.0, may_end_early: false };

fn estimate(method: Method, step_time: f64, promise: Promise) -> Estimate {
    Estimate { method, startup: 1e-3, risked_share: 1.0, step_time, error: 0.0, bytes: 1e6, promise }
}

/// Returns estimates by which tiles would take a second over [`LONG_RUN`], and Hashlife has strong promise.
fn tiles_and_hashlife() -> [Estimate; 2] {
    [estimate(Method::Tiles, 1e-5, Promise::Slight), estimate(Method::Hashlife, 0.0, Promise::Strong)]
}

fn segment(seconds: f64, steps: f64) -> Work {
    Work { seconds, steps, bytes: 0.0 }
}

/// Records `steps` of a stepping engine as two segments, since its first is not timed.
fn step(planner: &mut Planner, method: Method, steps: f64, step_time: f64) {
    (0..2).for_each(|_| planner.record_segment(method, segment(steps * step_time / 2.0, steps / 2.0)));
}

#[test]
fn in_a_workspace_hashlife_may_lose_more_the_longer_earlier_turns_took() {
    let may_continue = |earlier_seconds| {
        let mut planner = Planner::default();
        planner.record_segment(Method::Hashlife, segment(earlier_seconds, 1.0));
        planner.start(0.0);
        let outlook = Outlook { steps: 1e4, ..LONG_RUN };
        assert_eq!(planner.review(Method::Hashlife, &tiles_and_hashlife(), outlook, 0.0), Some(Method::Hashlife));
        planner.may_continue(Method::Hashlife, segment(0.1, 64.0))
    };
    assert_eq!([0.0, 10.0].map(may_continue), [false, true]);
}

#[test]
fn in_a_loop_of_short_runs_hashlife_is_tried_until_it_has_learnt_the_pattern() {
    let estimates = [estimate(Method::Tiles, 1e-5, Promise::Slight), estimate(Method::Hashlife, 0.0, Promise::Fair)];
    let (mut planner, mut trials) = (Planner::default(), Vec::new());
    // Each run ends with the cells in trees. Hashlife takes twice as long as tiles, until it has had 20 runs.
    for run in 0..1000 {
        let outlook = Outlook { steps: 300.0, ..LONG_RUN };
        let next = planner.review(Method::Hashlife, &estimates, outlook, 0.0).unwrap();
        if next == Method::Hashlife {
            planner.record_segment(next, segment(if trials.len() < 20 { 6e-3 } else { 1e-4 }, 300.0));
            trials.push(run);
        } else {
            planner.record_move(Method::Hashlife, next, segment(1e-3, 0.0));
            planner.record_segment(next, segment(3e-3, 300.0));
            planner.record_edit(next);
        }
        planner.end_run();
    }
    assert!(trials.len() > 800 && trials[19] > 40, "Hashlife had the runs {trials:?}");
}

#[test]
fn hashlife_is_tried_sooner_on_cells_that_are_spreading() {
    let choice = |size| {
        let hashlife = Estimate { startup: 0.3, ..estimate(Method::Hashlife, 0.0, Promise::Fair) };
        let (mut planner, estimates) = (Planner::default(), [estimate(Method::Tiles, 1e-5, Promise::Slight), hashlife]);
        assert_eq!(planner.review(Method::Tiles, &estimates, LONG_RUN, 0.0), Some(Method::Tiles));
        step(&mut planner, Method::Tiles, 1000.0, 1e-5);
        planner.review(Method::Tiles, &estimates, Outlook { size, ..LONG_RUN }, 0.0).unwrap()
    };
    assert_eq!([0.5, 1.1, 2.0].map(choice), [Method::Tiles, Method::Tiles, Method::Hashlife]);
}

#[test]
fn a_jumping_engine_that_is_behind_may_not_fill_the_memory() {
    let mut planner = Planner::default();
    planner.review(Method::Hashlife, &tiles_and_hashlife(), LONG_RUN, 0.0);
    let may_continue = |(steps, bytes)| planner.may_continue(Method::Hashlife, Work { seconds: 0.01, steps, bytes });
    assert_eq!([(64.0, 1e7), (64.0, 1e8), (4096.0, 1e8)].map(may_continue), [true, false, true]);
}

#[test]
fn a_jumping_engine_that_is_catching_up_has_no_memory_limit() {
    let may_continue = |later_step_time: f64| {
        let (mut planner, estimates) = (Planner::default(), tiles_and_hashlife());
        for work in [segment(0.1, 64.0), segment(1000.0 * later_step_time, 1000.0)] {
            planner.review(Method::Hashlife, &estimates, LONG_RUN, 0.0);
            planner.record_segment(Method::Hashlife, work);
        }
        assert_eq!(planner.review(Method::Hashlife, &estimates, LONG_RUN, 0.0), Some(Method::Hashlife));
        planner.may_continue(Method::Hashlife, Work { bytes: 1e8, ..segment(0.0, 1.0) })
    };
    assert_eq!([1.1e-5, 0.9e-5].map(may_continue), [false, true]);
}

#[test]
fn a_lower_estimate_discounts_a_measured_time_only_beyond_the_sampling_error() {
    let choice = |error| {
        let (mut planner, [tiles, hashlife]) = (Planner::default(), tiles_and_hashlife());
        step(&mut planner, Method::Tiles, 1e4, 1e-5);
        assert_eq!(planner.review(Method::Tiles, &[tiles, hashlife], LONG_RUN, 0.0), Some(Method::Hashlife));
        planner.record_move(Method::Tiles, Method::Hashlife, Work::default());
        planner.record_segment(Method::Hashlife, segment(0.05, 1e4));
        let estimates = [Estimate { step_time: 3e-6, error, ..tiles }, Estimate { step_time: 5e-6, ..hashlife }];
        planner.review(Method::Hashlife, &estimates, LONG_RUN, 0.0).unwrap()
    };
    assert_eq!([0.0, 1e-4].map(choice), [Method::Tiles, Method::Hashlife]);
}

#[test]
fn a_jumping_engine_that_has_used_up_its_memory_is_not_tried_again_with_the_same_limits() {
    let next_choice = |bytes| {
        let (mut planner, estimates) = (Planner::default(), tiles_and_hashlife());
        planner.review(Method::Hashlife, &estimates, LONG_RUN, 0.0);
        planner.record_segment(Method::Hashlife, Work { seconds: 0.01, steps: 0.0, bytes });
        assert_eq!(planner.review(Method::Hashlife, &estimates, LONG_RUN, 0.0), Some(Method::Tiles));
        planner.record_move(Method::Hashlife, Method::Tiles, Work::default());
        step(&mut planner, Method::Tiles, 1000.0, 1e-5);
        planner.review(Method::Tiles, &estimates, LONG_RUN, 0.0).unwrap()
    };
    assert_eq!([1e7, 1e8].map(next_choice), [Method::Hashlife, Method::Tiles]);
}

#[test]
fn hashlife_gives_up_the_cells_at_once_if_its_start_would_outlast_half_the_run_on_tiles() {
    let [tiles, hashlife] = tiles_and_hashlife();
    let choice = |startup| {
        Planner::default().review(Method::Hashlife, &[tiles, Estimate { startup, ..hashlife }], LONG_RUN, 0.0)
    };
    assert_eq!([0.45, 0.55].map(choice), [Some(Method::Hashlife), Some(Method::Tiles)]);
}

#[test]
fn hashlife_keeps_cells_whose_move_would_take_longer_than_its_start() {
    let [tiles, hashlife] = tiles_and_hashlife();
    let estimates = [Estimate { startup: 1.0, ..tiles }, Estimate { startup: 0.9, ..hashlife }];
    let outlook = Outlook { steps: 100.0, ..LONG_RUN };
    assert_eq!(Planner::default().review(Method::Hashlife, &estimates, outlook, 0.0), Some(Method::Hashlife));
}

#[test]
fn a_jumping_engine_that_would_be_slower_at_its_best_is_stopped_before_its_loss_limit() {
    let [tiles, hashlife] = tiles_and_hashlife();
    let choice = |step_time| {
        let (mut planner, estimates) = (Planner::default(), [tiles, Estimate { step_time, ..hashlife }]);
        planner.review(Method::Hashlife, &estimates, LONG_RUN, 0.0);
        planner.record_segment(Method::Hashlife, segment(0.03, 1000.0));
        planner.review(Method::Hashlife, &estimates, LONG_RUN, 0.0).unwrap()
    };
    assert_eq!([1e-6, 2e-5].map(choice), [Method::Hashlife, Method::Tiles]);
}

#[test]
fn a_stepping_engine_whose_estimate_is_a_little_higher_is_timed_once_if_it_is_small() {
    let [tiles, _] = tiles_and_hashlife();
    let choices = |(step_time, bytes)| {
        let estimates = [tiles, Estimate { bytes, ..estimate(Method::Dense, step_time, Promise::Slight) }];
        let (mut planner, mut current) = (Planner::default(), Method::Tiles);
        [(); 3].map(|()| {
            step(&mut planner, current, 1000.0, if current == Method::Tiles { 1e-5 } else { step_time });
            let next = planner.review(current, &estimates, LONG_RUN, 0.0).unwrap();
            if next != current {
                planner.record_move(std::mem::replace(&mut current, next), next, Work::default());
            }
            next
        })
    };
    assert_eq!(choices((1.4e-5, 1e6)), [Method::Dense, Method::Tiles, Method::Tiles]);
    assert_eq!([(2e-5, 1e6), (1.4e-5, 1e9)].map(choices), [[Method::Tiles; 3]; 2]);
}

#[test]
fn a_processor_that_beats_one_estimate_is_expected_to_beat_the_other() {
    let ([tiles, _], mut planner) = (tiles_and_hashlife(), Planner::default());
    step(&mut planner, Method::Tiles, 1000.0, tiles.step_time / 2.0);
    let estimates = [tiles, estimate(Method::Dense, 1.2 * tiles.step_time, Promise::Slight)];
    assert_eq!(planner.review(Method::Tiles, &estimates, LONG_RUN, 0.0), Some(Method::Dense));
}

#[test]
fn an_engine_that_risks_little_of_its_startup_is_tried_sooner() {
    let is_tried = |risked_share| {
        let challenger = Estimate { startup: 0.05, risked_share, ..estimate(Method::Islands, 0.0, Promise::Fair) };
        let (mut planner, outlook) = (Planner::default(), Outlook { may_end_early: true, ..LONG_RUN });
        step(&mut planner, Method::Tiles, 8000.0, 1e-5);
        planner.review(Method::Tiles, &[tiles_and_hashlife()[0], challenger], outlook, 0.0) == Some(Method::Islands)
    };
    assert_eq!([super::estimator::ISLANDS_STARTUP_RISKED, 1.0].map(is_tried), [true, false]);
}

#[test]
fn a_trial_that_fails_at_once_is_not_repeated_until_the_run_has_grown() {
    let estimates = [tiles_and_hashlife()[0], estimate(Method::Islands, 0.0, Promise::Fair)];
    let mut planner = Planner::default();
    step(&mut planner, Method::Tiles, 40_000.0, 1e-5);
    assert_eq!(planner.review(Method::Tiles, &estimates, LONG_RUN, 0.0), Some(Method::Islands));
    planner.record_move(Method::Tiles, Method::Islands, Work::default());
    planner.record_failure(Method::Islands, 1e-3);
    assert_eq!(planner.review(Method::Islands, &estimates, LONG_RUN, 0.0), Some(Method::Tiles));
    planner.record_move(Method::Islands, Method::Tiles, Work::default());
    let wants_review_after = |steps| {
        step(&mut planner, Method::Tiles, steps, 1e-5);
        planner.wants_review(Method::Tiles, false)
    };
    assert_eq!([5000.0, 10_000.0].map(wants_review_after), [false, true]);
}

#[test]
fn a_jumping_engine_is_not_challenged_on_the_strength_of_steps_far_ahead() {
    let estimates = [
        estimate(Method::Tiles, 1.0, Promise::Slight),
        estimate(Method::Hashlife, 0.0, Promise::Strong),
        estimate(Method::Streamlife, 0.0, Promise::Strong),
    ];
    let choice_after = |seconds| {
        let (mut planner, estimates) =
            (Planner::default(), estimates.map(|estimate| Estimate { startup: 0.02, ..estimate }));
        planner.record_segment(Method::Hashlife, segment(seconds, 1e4));
        planner.review(Method::Hashlife, &estimates, Outlook { steps: 1e9, ..LONG_RUN }, 0.0)
    };
    assert_eq!([0.05, 1.0].map(choice_after), [Some(Method::Hashlife), Some(Method::Streamlife)]);
}

fn tiles_and_streamlife() -> [Estimate; 2] {
    [tiles_and_hashlife()[0], estimate(Method::Streamlife, 0.0, Promise::Strong)]
}

#[test]
fn streamlife_risks_nothing_on_steps_that_hashlife_might_take_faster() {
    let may_continue = |estimates: [Estimate; 2]| {
        let (mut planner, jumping) = (Planner::default(), estimates[1].method);
        assert_eq!(planner.review(jumping, &estimates, LONG_RUN, 0.0), Some(jumping));
        planner.may_continue(jumping, segment(0.1, 64.0))
    };
    assert_eq!([tiles_and_hashlife(), tiles_and_streamlife()].map(may_continue), [true, false]);
}

#[test]
fn streamlife_is_not_charged_for_the_memory_that_hashlife_takes_between_its_trials() {
    let (mut planner, store) = (Planner::default(), |bytes| Work { bytes, ..Work::default() });
    planner.record_move(Method::Hashlife, Method::Streamlife, Work { seconds: 1e-4, ..store(1e6) });
    planner.record_move(Method::Streamlife, Method::Hashlife, store(2e7));
    planner.record_move(Method::Hashlife, Method::Streamlife, store(2e8));
    assert_eq!(planner.review(Method::Streamlife, &tiles_and_streamlife(), LONG_RUN, 0.0), Some(Method::Streamlife));
    let may_continue = |bytes| planner.may_continue(Method::Streamlife, store(bytes));
    assert_eq!([2.1e8, 2.3e8].map(may_continue), [true, false]);
}

#[test]
fn streamlife_may_grow_by_half_of_the_store_that_hashlife_has_filled() {
    let may_continue = |bytes: f64| {
        let (mut planner, store) = (Planner::default(), |bytes| Work { bytes, ..Work::default() });
        let estimates = [tiles_and_hashlife()[1], tiles_and_streamlife()[1]];
        planner.review(Method::Hashlife, &estimates[..1], LONG_RUN, 0.0);
        planner.record_segment(Method::Hashlife, Work { bytes, ..segment(1.0, 1e4) });
        assert_eq!(planner.review(Method::Hashlife, &estimates, LONG_RUN, 0.0), Some(Method::Streamlife));
        planner.record_move(Method::Hashlife, Method::Streamlife, store(bytes));
        planner.may_continue(Method::Streamlife, Work { seconds: 0.01, ..store(bytes + 2e8) })
    };
    assert_eq!([1e8, 1e9].map(may_continue), [false, true]);
}
