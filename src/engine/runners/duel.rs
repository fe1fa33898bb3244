//! Hashlife or StreamLife? Either may be many times the faster on a pattern with streams, and only trying tells.
//!
//! One of them makes the jumps. When those have become dear, and longer ones no cheaper for each step, the other may
//! try the next within a budget. Its first jump fills its memo, so it is judged by its later ones, and stays for as
//! long as they cost less for each step than its rival's last did. Costs are counted in table look-ups.

/// A jump that costs less is no reason to try anything.
const DEAR_JUMP: f64 = 1e6;
/// A jump is steady if it costs over this share of what the last did, for each step,
const STEADY: f64 = 0.8;
/// and a try needs so many such jumps in a row.
const STEADY_JUMPS: u32 = 2;
/// A try may lose this share of what the rest of the run should cost, but no more than has been spent.
const SHARE_AT_RISK: f64 = 0.1;
/// The next try waits until this many times as much has been spent.
const SPACING: f64 = 8.0;

#[derive(Debug, Default)]
pub(super) struct Duel {
    /// Whether StreamLife makes the jumps.
    pub has_streams: bool,
    /// The cost of a step in the last jump, and in the rival's last, if it has made one.
    rate: f64,
    rival_rate: Option<f64>,
    steady_jumps: u32,
    spent: f64,
    next_try: f64,
}

impl Duel {
    /// What the rival may spend on the next jump, if it is time for a try. So many steps lie `ahead`.
    pub fn take_try(&mut self, steps: f64, ahead: f64) -> Option<f64> {
        let (usual, at_risk) = (self.rate * steps, self.spent.min(SHARE_AT_RISK * self.rate * ahead));
        let is_due = self.steady_jumps >= STEADY_JUMPS && self.spent >= self.next_try;
        (is_due && usual >= DEAR_JUMP && at_risk >= usual / 2.0).then(|| {
            self.next_try = SPACING * self.spent;
            at_risk + usual.min(at_risk)
        })
    }

    /// The rival's try has landed.
    pub fn note_try(&mut self, cost: f64) {
        (self.has_streams, self.rival_rate) = (!self.has_streams, Some(self.rate));
        (self.steady_jumps, self.spent) = (0, self.spent + cost);
    }

    pub fn note_jump(&mut self, steps: f64, cost: f64) {
        let last_rate = std::mem::replace(&mut self.rate, cost / steps);
        self.steady_jumps = if self.rate > STEADY * last_rate { self.steady_jumps + 1 } else { 0 };
        self.spent += cost;
        if let Some(rival_rate) = self.rival_rate.take_if(|rival_rate| *rival_rate < self.rate) {
            (self.has_streams, self.rate, self.steady_jumps) = (!self.has_streams, rival_rate, 0);
        }
    }
}

#[test]
fn the_cheaper_engine_ends_up_with_the_cells_and_the_other_costs_little() {
    // The cost of a step on Hashlife and on StreamLife, in the first and in the second half of the jumps.
    for rates in [[[100.0, 5.0]; 2], [[100.0, 300.0]; 2], [[100.0, 20.0], [4.0, 12.0]]] {
        let (mut duel, mut total, mut least) = (Duel::default(), 0.0, 0.0);
        for k in 6..40 {
            let (steps, rates) = (f64::from(k).exp2(), rates[usize::from(k >= 23)]);
            let cost = |has_streams: bool| steps * rates[usize::from(has_streams)];
            let budget = duel.take_try(steps, 40f64.exp2() - steps);
            total += budget.map_or(0.0, |budget| budget.min(cost(!duel.has_streams)));
            if budget.is_some_and(|budget| cost(!duel.has_streams) <= budget) {
                duel.note_try(cost(!duel.has_streams));
            } else {
                total += cost(duel.has_streams);
                duel.note_jump(steps, cost(duel.has_streams));
            }
            least += cost(true).min(cost(false));
        }
        assert_eq!(duel.has_streams, rates[1][1] < rates[1][0], "{rates:?}");
        assert!(total < 1.25 * least, "{rates:?}: {total} against {least}");
    }
}
