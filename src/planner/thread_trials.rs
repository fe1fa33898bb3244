//! Choosing how many threads Hashlife should have.
//!
//! Where many things happen at once, threads share the work. Where one thing happens at a time, they can only repeat
//! each other's work, and lose time as cache lines pass between their cores. How much they lose differs from one
//! machine to the next, and even from minute to minute. So, as with a jumping engine, only running shows which number
//! is best, and the [rule](super::choice) is the same:
//!
//! - The *favourite* number keeps the cells until another is shown to be faster. The measure is RESULTs a second.
//! - Its *rivals* are half as many threads and twice as many. Each gets a short trial whenever the time that it has
//!   lost against the favourite is within its loss limit, which is a small share of the run.
//!
//! So a close rival is tried often, and a hopeless one seldom. Nothing here reads a clock. All times are in seconds.

use crate::engines::hashlife::ThreadChoice;

/// A rival's loss limit, as a share of the run. A higher share notices a change sooner, and wastes more where there is
/// none.
const LOSS_SHARE: f64 = 0.02;
/// A turn lasts at least this long, so that the threads' start takes little of it.
const SHORTEST_TURN: f64 = 0.003;
/// In a long run a turn lasts this share of the time so far, up to the longest.
const TURN_SHARE: f64 = 0.003;
const LONGEST_TURN: f64 = 0.2;
/// An attempt's length can only be guessed, so a turn ends once it has had this share of its time.
const NEARLY_OVER: f64 = 0.8;
/// A trial counts as losing at least this share of its time, since stopping and starting the threads is not free.
const LEAST_LOSS: f64 = 0.1;
/// The weight that a rival's earlier trials have in its record. The pattern's own changes make single trials
/// unreliable.
const DECAY: f64 = 0.5;
/// A trial that seems faster or slower than the favourite by more than this factor counts as only this much so.
const MOST_BELIEVED: f64 = 2.0;

/// The time and the RESULTs of one number of threads, over one or more attempts in a row.
#[derive(Clone, Copy, Default)]
struct Turn {
    seconds: f64,
    results: f64,
}

impl Turn {
    fn result_time(self) -> f64 {
        self.seconds / self.results
    }
}

/// What is known of a rival.
#[derive(Clone, Copy, Default)]
struct Rival {
    /// The time that it has lost since the favourite became that.
    lost: f64,
    /// A decaying sum of the logarithms of its speeds in its trials, as multiples of the favourite's.
    lead: f64,
}

/// Which of the two rivals.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Fewer,
    More,
}

#[derive(Default)]
pub(super) struct ThreadTrials {
    /// The favourite has 2^`doublings` threads, or as many as there can be.
    doublings: u32,
    rivals: [Rival; 2],
    /// The rival whose turn it is, if it is not the favourite's.
    on_trial: Option<Side>,
    /// The rival that has just lost a trial and has yet to be charged for it, and its turn.
    lost_trial: Option<(Side, Turn)>,
    /// The present turn so far.
    turn: Turn,
    /// The favourite's time for a RESULT, in its last turn.
    result_time: f64,
    /// The time of all the turns that have ended, and what that was when the favourite became the favourite.
    spent: f64,
    spent_at_change: f64,
}

impl ThreadTrials {
    fn threads(&self, rival: Option<Side>, most: usize) -> usize {
        let favourite = (1 << self.doublings).min(most);
        rival.map_or(favourite, |rival| {
            if rival == Side::More { most.min(2 * favourite) } else { favourite.next_power_of_two() / 2 }.max(1)
        })
    }

    /// Returns the rival that is due for a trial soonest, and how long that is from the start of this turn.
    fn next_trial(&self, most: usize) -> Option<(Side, f64)> {
        let rivals = [Side::More, Side::Fewer]
            .into_iter()
            .filter(|&rival| self.threads(Some(rival), most) != self.threads(None, most));
        let wait = |rival: Side| self.spent_at_change + self.rivals[rival as usize].lost / LOSS_SHARE - self.spent;
        rivals.map(|rival| (rival, wait(rival))).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Returns how long the present turn should last.
    fn turn_length(&self, most: usize) -> f64 {
        let least = (TURN_SHARE * self.spent).clamp(SHORTEST_TURN, LONGEST_TURN);
        match self.next_trial(most).filter(|_| self.on_trial.is_none() && self.lost_trial.is_none()) {
            // A trial is compared with the turn just before it, so a long wait ends with a short turn.
            Some((_, wait)) if wait > 2.0 * least => wait - least,
            _ => least,
        }
    }

    fn end_turn(&mut self, most: usize) {
        let turn = std::mem::take(&mut self.turn);
        self.spent += turn.seconds;
        let Some(rival) = self.on_trial.take() else {
            // The pattern may have become harder during a trial, so a rival is charged by the slower turn beside it.
            let before = std::mem::replace(&mut self.result_time, turn.result_time());
            if let Some((rival, Turn { seconds, results })) = self.lost_trial.take() {
                let favourites_seconds = results * before.max(self.result_time);
                self.rivals[rival as usize].lost += (seconds - favourites_seconds).max(LEAST_LOSS * seconds);
            }
            self.on_trial = self.next_trial(most).filter(|&(_, wait)| wait <= 0.0).map(|(rival, _)| rival);
            return;
        };
        let speed = (self.result_time / turn.result_time()).clamp(1.0 / MOST_BELIEVED, MOST_BELIEVED);
        let lead = DECAY * self.rivals[rival as usize].lead + speed.ln();
        if lead > 0.0 {
            // The old favourite is now the rival on the other side.
            let beaten = Rival { lost: 0.0, lead: -lead };
            self.doublings = self.threads(Some(rival), most).next_power_of_two().ilog2();
            self.rivals = if rival == Side::More { [beaten, Rival::default()] } else { [Rival::default(), beaten] };
            (self.result_time, self.spent_at_change) = (turn.result_time(), self.spent);
        } else {
            (self.rivals[rival as usize].lead, self.lost_trial) = (lead, Some((rival, turn)));
        }
    }
}

impl ThreadChoice for ThreadTrials {
    fn choose(&mut self, most: usize) -> (usize, usize) {
        if most == 1 {
            self.turn = Turn::default();
            return (1, usize::MAX);
        }
        if self.turn.seconds >= NEARLY_OVER * self.turn_length(most)
            || self.result_time == 0.0 && self.turn.results > 0.0
        {
            self.end_turn(most);
        }
        // The speed may fall at any time, so no attempt is meant to last long.
        let seconds = (self.turn_length(most) - self.turn.seconds).min(LONGEST_TURN);
        (self.threads(self.on_trial, most), (seconds / self.result_time.max(1e-8)) as usize)
    }

    fn record(&mut self, results: usize, seconds: f64) {
        // An attempt that computes nothing still finds the RESULT of its root.
        (self.turn.results, self.turn.seconds) =
            (self.turn.results + results.max(1) as f64, self.turn.seconds + seconds);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs 100 million RESULTs on a machine of so many `cores`. `speed` gives the millions of RESULTs a second, from
    /// the threads and the share of the run that is done. Returns the time, as a multiple of that with the best
    /// choices.
    fn slowdown(cores: usize, speed: impl Fn(f64, f64) -> f64) -> f64 {
        const ALL: usize = 100_000_000;
        let (mut trials, mut random) = (ThreadTrials::default(), fastrand::Rng::with_seed(1));
        let (mut done, mut seconds, mut best_seconds) = (8192, 0.0, 0.0);
        trials.record(done, 0.002);
        while done < ALL {
            let (threads, results) = trials.choose(cores);
            assert!((1..=cores).contains(&threads));
            // Something else stops the threads now and then, such as the end of a jump.
            let results = results.clamp(128, 500_000);
            let time = |threads: usize| results as f64 / 1e6 / speed(threads as f64, done as f64 / ALL as f64);
            trials.record(results, time(threads) * (0.85 + 0.3 * random.f64()));
            seconds += time(threads);
            best_seconds += (1..=cores).map(time).fold(f64::INFINITY, f64::min);
            done += results;
        }
        seconds / best_seconds
    }

    #[test]
    fn the_best_number_of_threads_is_found_and_followed_at_little_cost() {
        let (shared, hindered) = (|threads: f64| 5.0 * threads.powf(0.8), |threads: f64| 5.0 / threads.powf(0.7));
        for cores in [1, 2, 6, 45] {
            let slowdowns = [
                slowdown(cores, |threads, _| shared(threads)),
                slowdown(cores, |threads, _| hindered(threads)),
                slowdown(cores, |threads, _| shared(threads.min(4.0)) / (threads / 4.0).max(1.0)),
                slowdown(
                    cores,
                    |threads, done| if (0.3..0.6).contains(&done) { shared(threads) } else { hindered(threads) },
                ),
            ];
            // In the last case the best number goes from one to all and back.
            assert!(
                slowdowns[..3].iter().all(|&slowdown| slowdown < 1.06) && slowdowns[3] < 1.25,
                "{cores} cores: {slowdowns:?}"
            );
        }
    }
}
