//! This cache keeps one value for as long as the inputs that it was derived from stay the same.

use std::sync::Arc;

use parking_lot::Mutex;
use symbridge_base::error::Result;

/// Holds the last value that was built, with a key that stands for its inputs.
///
/// The key is usually the index's `Revision`, or a [`ByIdentity`] of a `FileSet`, or a struct of several such.
pub struct Derived<K, V> {
    last: Mutex<Option<(K, Arc<V>)>>,
}

impl<K, V> Default for Derived<K, V> {
    fn default() -> Self {
        Self { last: Mutex::new(None) }
    }
}

impl<K: PartialEq, V> Derived<K, V> {
    /// Returns the value for `key`, and builds it unless it is the one that is kept. Blocks.
    ///
    /// `build` is handed the outdated key and value, so that it can update the value rather than start again. If it
    /// fails, nothing is kept. So a build that was cancelled must return an error, never a part of the value.
    pub fn get_or_build(&self, key: K, build: impl FnOnce(Option<(K, Arc<V>)>) -> Result<V>) -> Result<Arc<V>> {
        let mut last = self.last.lock();
        if let Some((last_key, value)) = &*last
            && *last_key == key
        {
            return Ok(value.clone());
        }

        let value = Arc::new(build(last.take())?);
        *last = Some((key, value.clone()));
        Ok(value)
    }

    /// Returns the kept value, if it is the one for `key`.
    pub fn get(&self, key: &K) -> Option<Arc<V>> {
        match &*self.last.lock() {
            Some((last_key, value)) if last_key == key => Some(value.clone()),
            _ => None,
        }
    }

    /// Keeps a value that was built elsewhere, such as by async code, which must not hold the lock while it waits.
    pub fn insert(&self, key: K, value: Arc<V>) {
        *self.last.lock() = Some((key, value));
    }
}

/// Makes a shared snapshot usable as a key: two are equal only if they are the very same allocation.
pub struct ByIdentity<T>(pub Arc<T>);

impl<T> PartialEq for ByIdentity<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[cfg(test)]
mod tests {
    use symbridge_base::error::Code;

    use super::*;

    #[test]
    fn a_value_is_built_once_for_a_key_and_handed_to_the_next_build() {
        let derived = Derived::default();
        assert_eq!(*derived.get_or_build(1, |_| Ok(10)).unwrap(), 10);
        assert_eq!(*derived.get_or_build(1, |_| unreachable!()).unwrap(), 10);
        assert_eq!(*derived.get_or_build(2, |outdated| Ok(*outdated.unwrap().1 + 1)).unwrap(), 11);
        assert_eq!(derived.get(&1), None);
    }

    #[test]
    fn a_failed_build_is_not_kept() {
        let derived = Derived::<u8, u8>::default();
        assert!(derived.get_or_build(1, |_| Err(Code::Timeout.error("stopped"))).is_err());
        assert_eq!(derived.get(&1), None);
    }
}
