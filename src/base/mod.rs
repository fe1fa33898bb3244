//! The foundations that every other folder uses. Nothing here knows about cells.
//!
//! The parts are independent, so read whichever you meet. `memory/` is the one that shapes the rest of the crate.
//!
//! | file | job |
//! |---|---|
//! | [`error`] | the crate's one error type |
//! | [`memory`] | the memory limit, and collections that keep within it |
//! | [`worker_pool`] | the pool of helper threads that the engines share |
//! | [`mod@file`] | writing a file so that a failure leaves the old one whole |
//! | [`hash`] | hashing with fixed keys |
//! | [`stack`] | a stack that grows without writing |
//! | [`os`] | calls to the operating system, with portable stand-ins |

pub(crate) mod error;
pub(crate) mod file;
pub(crate) mod hash;
pub(crate) mod memory;
pub(crate) mod os;
pub(crate) mod stack;
pub(crate) mod worker_pool;
