//! Something that an operation has worked out about the nodes of a store, and will want again.

use std::any::Any;
use std::sync::{Mutex, PoisonError};

/// A place for one value that holds ids, which the store empties when those change or when memory is short. The store
/// does not know the value's type, since the operations are built on it and not the other way round.
#[derive(Default)]
pub(in crate::quadtree) struct Kept(Mutex<Option<Box<dyn Any + Send>>>);

impl Kept {
    pub fn take<T: Any>(&self) -> Option<Box<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()?.downcast().ok()
    }

    pub fn put(&self, value: Box<dyn Any + Send>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(value);
    }
}
