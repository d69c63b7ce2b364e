//! Holds what linking has to know about the whole project. A graph keeps it, so that an update can use it again.

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::text::words::Word;
use tokio_util::sync::CancellationToken;

use crate::ids::NodeId;

/// The tables that are derived from the declarations and imports of all files before any name is linked.
#[derive(Default)]
pub(crate) struct LinkTables {
    pub(crate) aliases: Aliases,
    /// The types whose members an import in any file makes usable without a receiver: `Math` in `using static Math`.
    pub(crate) opened_types: FxHashSet<Word>,
    /// By node, the compilations that declare a counterpart of it, such as the interface method that it implements.
    /// Code that sees one of those can call it, even without seeing the member itself.
    pub(crate) callable_through: Vec<Vec<usize>>,
    /// By node, whether it is a type that may inherit members from a library.
    pub(crate) has_unknown_base: Vec<bool>,
    /// The declarations that may run although no code names them.
    pub(crate) implicit: Vec<NodeId>,
    /// The types and markup files that a library may find by reflection, as with `GetTypes`.
    pub(crate) discoverable: Vec<NodeId>,
    /// The public properties and fields, which a serializer may read or set.
    pub(crate) public_data: Vec<NodeId>,
}

/// The new names that imports give. They hold for the whole project, since an alias can be exported again.
#[derive(Default)]
pub(crate) struct Aliases {
    /// For each alias, all the names that it stands for, directly or through other aliases. They are sorted.
    originals: FxHashMap<Word, Vec<Word>>,
}

impl Aliases {
    /// Each of `pairs` is a new name, and a name that it stands for.
    pub(crate) fn of(pairs: &[(Word, Word)], cancelled: &CancellationToken) -> Result<Self> {
        let mut direct = FxHashMap::<Word, FxHashSet<Word>>::default();
        for &(alias, original) in pairs {
            direct.entry(alias).or_default().insert(original);
        }

        let mut originals = FxHashMap::default();
        for &alias in direct.keys() {
            cancelled.check()?;
            let names = follow(alias, &direct);
            if !names.is_empty() {
                originals.insert(alias, names);
            }
        }
        Ok(Self { originals })
    }

    /// Whether `name` may stand for another name.
    pub(crate) fn has(&self, name: Word) -> bool {
        self.originals.contains_key(&name)
    }

    /// Every name that may stand for another.
    pub(crate) fn names(&self) -> impl Iterator<Item = Word> {
        self.originals.keys().copied()
    }

    /// `name` itself, and then all the names that it may stand for.
    pub(crate) fn meanings(&self, name: Word) -> impl Iterator<Item = Word> {
        let originals = self.originals.get(&name).map_or(&[][..], Vec::as_slice);
        std::iter::once(name).chain(originals.iter().copied())
    }
}

/// Lists the other names that `alias` leads to in any number of steps.
fn follow(alias: Word, direct: &FxHashMap<Word, FxHashSet<Word>>) -> Vec<Word> {
    let mut found = FxHashSet::default();
    let mut pending = vec![alias];
    while let Some(name) = pending.pop() {
        let Some(originals) = direct.get(&name) else { continue };
        for &original in originals {
            if original != alias && found.insert(original) {
                pending.push(original);
            }
        }
    }
    let mut names = Vec::from_iter(found);
    names.sort_unstable();
    names
}
