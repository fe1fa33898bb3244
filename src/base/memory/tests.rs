//! Tests of the memory limit, on one thread and on several.

use super::budget::SLACK;
use super::{Budget, BudgetVec, Claim, Reclaimable};
use crate::base::error::Error;
use std::sync::{Arc, Barrier, Mutex};
use std::thread;
use std::time::Duration;

const LIMIT: u64 = 1 << 20;

/// Frees memory by calling a closure.
struct Holder<F>(F);

impl<F: Fn() -> bool + Send + Sync> Reclaimable for Holder<F> {
    fn reclaim(&self) -> bool {
        self.0()
    }
}

/// Registers `reclaim` with `budget`, for as long as the returned value lives.
fn enrolled(budget: &Budget, reclaim: impl Fn() -> bool + Send + Sync + 'static) -> Arc<dyn Reclaimable> {
    let holder: Arc<dyn Reclaimable> = Arc::new(Holder(reclaim));
    budget.register(Arc::downgrade(&holder));
    holder
}

/// Claims all the room in `budget`, in a form that a shared closure can give back.
fn all_the_room(budget: &Budget) -> Mutex<Option<Claim>> {
    Mutex::new(Some(budget.claim(budget.room()).unwrap()))
}

#[test]
fn claims_share_the_limit_and_give_it_back() {
    let budget = Budget::new(Some(LIMIT));
    let (mut first, second) = (budget.claim(SLACK).unwrap(), budget.claim(LIMIT).unwrap());
    assert!(matches!(first.grow(1), Err(Error::OutOfMemory { limit: LIMIT, .. })) && first.bytes() == SLACK);
    assert!(BudgetVec::filled(1 << 20, 0u8, &budget).is_err());
    drop(second);
    let buffer = BudgetVec::filled(1 << 20, 0u8, &budget).unwrap();
    assert_eq!((budget.room(), buffer.len()), (0, 1 << 20));
    drop((first, buffer));
    assert_eq!(budget.claimed(), 0);
    assert!(BudgetVec::filled(usize::MAX / 4, 0u8, &Budget::new(Some(u64::MAX))).is_err());
}

#[test]
fn threads_that_claim_at_once_never_pass_the_limit_together() {
    let budget = Budget::new(Some(LIMIT));
    // Leave room for just one byte, so that only one thread at a time may have it.
    let _rest = budget.claim(SLACK + LIMIT - 1).unwrap();
    let hold_the_last_byte = |meanwhile: &dyn Fn()| {
        let mut claim = budget.empty_claim();
        if claim.resize(1).is_ok() {
            meanwhile();
            assert!(budget.claimed() <= SLACK + LIMIT, "two threads were given the same room");
        }
    };
    // One thread claims as fast as it can. The others keep waking up, so that they interrupt it even on one core.
    let nap = || thread::sleep(Duration::from_micros(20));
    let claim_between_naps = || {
        for _ in 0..1000 {
            nap();
            hold_the_last_byte(&nap);
        }
    };
    thread::scope(|scope| {
        let others = [(); 3].map(|()| scope.spawn(claim_between_naps));
        while !others.iter().all(|other| other.is_finished()) {
            hold_the_last_byte(&|| ());
        }
    });
    assert_eq!(budget.room(), 1);
}

#[test]
fn a_refusal_reports_the_total_that_did_not_fit_even_if_memory_has_been_freed_since() {
    let budget = Budget::new(Some(LIMIT));
    let others = all_the_room(&budget);
    // This stands for another thread, which drops its claim just after ours has been found not to fit.
    let _holder = enrolled(&budget, move || {
        others.lock().unwrap().take();
        false
    });
    let refusal = budget.claim(1).unwrap_err();
    assert!(matches!(refusal, Error::OutOfMemory { needed, limit: LIMIT } if needed == LIMIT + 1), "{refusal:?}");
}

#[test]
fn a_claim_waits_for_the_memory_that_another_thread_is_reclaiming() {
    let (budget, reclaiming) = (Budget::new(Some(LIMIT)), Arc::new(Barrier::new(2)));
    let (idle, has_started) = (all_the_room(&budget), Arc::clone(&reclaiming));
    let _holder = enrolled(&budget, move || {
        let Some(claim) = idle.lock().unwrap().take() else { return false };
        has_started.wait();
        thread::sleep(Duration::from_millis(50));
        drop(claim);
        true
    });
    thread::scope(|scope| {
        scope.spawn(|| budget.claim(1).unwrap());
        reclaiming.wait();
        budget.claim(1).unwrap();
    });
}

#[test]
fn claims_that_are_made_while_reclaiming_do_not_reclaim_again() {
    let budget = Budget::new(Some(LIMIT));
    let (idle, same_budget) = (all_the_room(&budget), budget.clone());
    let _holder = enrolled(&budget, move || {
        assert!(same_budget.claim(1).is_err() && same_budget.claim(1).is_err());
        idle.lock().unwrap().take().is_some()
    });
    assert!(budget.claim(1).is_ok());
}
