//! The names that imports give, anywhere in the project: one can be exported again.

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::text::words::Word;
use tokio_util::sync::CancellationToken;

pub(crate) struct Aliases(FxHashMap<Word, Vec<Word>>);

impl Aliases {
    /// Each pair is a new name, and one that it stands for.
    pub(crate) fn of(pairs: impl Iterator<Item = (Word, Word)>, cancelled: &CancellationToken) -> Result<Self> {
        let mut direct = FxHashMap::<Word, FxHashSet<Word>>::default();
        for (alias, name) in pairs {
            direct.entry(alias).or_default().insert(name);
        }
        let mut all = FxHashMap::default();
        for &alias in direct.keys() {
            cancelled.check()?;
            let mut names = FxHashSet::default();
            let mut pending = vec![alias];
            while let Some(name) = pending.pop() {
                let further = direct.get(&name).into_iter().flatten();
                pending.extend(further.filter(|&&it| it != alias && names.insert(it)));
            }
            if !names.is_empty() {
                all.insert(alias, Vec::from_iter(names));
            }
        }
        Ok(Self(all))
    }

    /// Whether `name` may stand for another.
    pub(crate) fn has(&self, name: Word) -> bool {
        self.0.contains_key(&name)
    }

    /// `name`, and those that it may stand for.
    pub(crate) fn meanings(&self, name: Word) -> impl Iterator<Item = Word> {
        std::iter::once(name).chain(self.0.get(&name).into_iter().flatten().copied())
    }
}
