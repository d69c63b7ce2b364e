//! Slots store values by their type, so that a workspace can keep a feature's state without knowing the feature.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use symbridge_cache::languages::Language;

/// A value's type, and the language that it is for, if it is for one.
type Key = (TypeId, Option<&'static Language>);

#[derive(Default)]
pub(super) struct Slots(Mutex<HashMap<Key, Arc<dyn Any + Send + Sync>>>);

impl Slots {
    /// Returns the one value of type `T` for `language`, which is made on first use.
    pub(super) fn get<T: Default + Send + Sync + 'static>(&self, language: Option<&'static Language>) -> Arc<T> {
        let mut slots = self.0.lock();
        let value = slots.entry((TypeId::of::<T>(), language)).or_insert_with(|| Arc::new(T::default()));
        value.clone().downcast().expect("a slot is keyed by the type of its value")
    }
}
