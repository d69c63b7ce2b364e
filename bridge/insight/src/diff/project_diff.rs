//! What differs between two states of a project, by declaration, with moves between files found.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Symbol, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_graph::family_of;
use symbridge_navigate::name_path::Printer;
use tokio_util::sync::CancellationToken;

use crate::diff::api;
use crate::diff::api::{ApiChange, MemberCounts, Surface};
use crate::diff::file_diff::{Change, FileDiff, has_same_header, unnumbered_path};
use crate::diff::versions::{FileVersions, Version, deltas};

#[derive(Default)]
pub struct ProjectDiff {
    /// By file, in the order of its text, removals last.
    pub symbols: Vec<SymbolChange>,
    /// What else has happened to a file.
    pub files: Vec<(RelPath, &'static str)>,
    /// The names that a file has begun or ceased to pass on.
    pub exports: Vec<(RelPath, String, ApiChange)>,
    /// How many files differ in nothing but layout and comments.
    pub cosmetic: usize,
}

pub struct SymbolChange {
    pub what: ChangeKind,
    /// As it is, or was if it is removed.
    pub now: Declared,
    pub before: Option<Declared>,
    pub is_moved: bool,
    /// For a removal: the addition that has its body, as after a rename.
    pub heir: Option<Declared>,
    pub api: Option<ApiChange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Removed,
    Signature,
    Body,
    /// It has only moved.
    Place,
}

#[derive(Clone)]
pub struct Declared {
    pub document: Document,
    pub id: SymbolId,
    pub(crate) file: Arc<FileTables>,
    digest: u64,
}

/// What is worked out once for all the declarations of one text.
pub(crate) struct FileTables {
    pub(crate) surface: Surface,
    pub(crate) member_counts: FxHashMap<SymbolId, MemberCounts>,
    printer: Printer,
}

impl Declared {
    /// Its name path.
    pub fn title(&self) -> String {
        self.file.printer.print(self.id)
    }

    pub(crate) fn is_public(&self) -> bool {
        self.file.surface.has(self.id)
    }

    pub fn symbol(&self) -> &Symbol {
        &self.document.outline.symbols[self.id]
    }

    /// What follows a callable's header, without its layout.
    pub fn body(&self) -> Option<String> {
        let (symbol, text) = (self.symbol(), self.document.source.text());
        let rest = text
            .get(symbol.name_span.end as usize..symbol.extent.end as usize)
            .filter(|_| symbol.kind.is_callable())?;
        let (mut depth, is_python) = (0, self.document.grammar.language_name() == "python");
        let start = rest.find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0 && if is_python { c == ':' } else { c == '{' || c == '=' }
        })?;
        Some(rest[start..].split_whitespace().collect())
    }

    pub(crate) fn both(&self) -> (&Document, SymbolId) {
        (&self.document, self.id)
    }

    /// How code elsewhere names it.
    fn address(&self) -> (String, RelPath) {
        let place = match family_of(self.document.grammar) {
            "csharp" | "java" | "php" | "cpp" | "ruby" | "elixir" => RelPath::root(),
            "go" => self.document.path.parent(),
            _ => self.document.path.clone(),
        };
        (unnumbered_path(&self.document, self.id), place)
    }

    fn path_in_namespace(&self) -> String {
        let outline = &self.document.outline;
        let symbols = outline.path(self.id).into_iter().map(|it| &outline.symbols[it]);
        symbols.filter(|it| !it.kind.is_namespace()).flat_map(|it| ["/", &it.name]).collect()
    }
}

/// `is_test` says which files have no public API.
pub fn differences(
    files: &[FileVersions],
    is_test: impl Fn(&RelPath) -> bool,
    cancelled: &CancellationToken,
) -> Result<ProjectDiff> {
    let mut found = ProjectDiff::default();
    for (file, delta) in files.iter().zip(&deltas(files, cancelled)?) {
        cancelled.check()?;
        let [old, new] = [&file.before, &file.after]
            .map(|it| it.document().filter(|it| !is_test(&it.path)).map(api::passed_on).unwrap_or_default());
        let exports = old
            .difference(&new)
            .map(|it| (it, ApiChange::Breaking))
            .chain(new.difference(&old).map(|it| (it, ApiChange::Additive)));
        found.exports.extend(exports.map(|(name, api)| (file.path.clone(), (*name).to_owned(), api)));
        match remark(file, delta) {
            Some(remark) => found.files.push((file.path.clone(), remark)),
            None => found.cosmetic += usize::from(delta.changes.is_empty()),
        }
        if ![&file.before, &file.after].iter().any(|it| matches!(it, Version::Unread)) {
            found.symbols.extend(of_file(file, delta));
        }
    }
    find_moves(&mut found.symbols);
    for it in &mut found.symbols {
        cancelled.check()?;
        it.api = match (&it.before, it.what) {
            (Some(before), _) if is_test(&before.document.path) => None,
            (None, _) if is_test(&it.now.document.path) => None,
            (Some(before), _) => api::of_change(before, &it.now, before.address() == it.now.address()),
            (None, ChangeKind::Added) => api::of_addition(&it.now),
            (None, _) => api::of_removal(&it.now),
        };
    }
    fold_members(&mut found.symbols);
    find_heirs(&mut found.symbols);
    Ok(found)
}

fn remark(file: &FileVersions, delta: &FileDiff) -> Option<&'static str> {
    let is_readable = |it: &Document| it.grammar.can_parse() && it.outline.skip.is_none();
    match (&file.before, &file.after) {
        (Version::Absent, _) => Some("new file"),
        (_, Version::Absent) => Some("deleted file"),
        (Version::Read(old), Version::Read(new)) if is_readable(old) && is_readable(new) => {
            let has_other_imports = !delta.added_imports.is_empty() || !delta.removed_imports.is_empty();
            let remarks = [
                (
                    new.outline.damage.len() > old.outline.damage.len(),
                    "has a syntax error, so its changes may be misread",
                ),
                (delta.is_loose_code_changed, "code outside declarations changed"),
                (has_other_imports && delta.changes.is_empty(), "imports changed"),
            ];
            remarks.iter().find(|(applies, _)| *applies).map(|(_, remark)| *remark)
        }
        _ => Some("changed"),
    }
}

fn of_file(file: &FileVersions, delta: &FileDiff) -> Vec<SymbolChange> {
    let old = declarations(&file.before, &delta.old_digests);
    let new = declarations(&file.after, &delta.new_digests);
    delta.changes.iter().filter_map(|change| difference(*change, &old, &new)).collect()
}

/// Gives the declaration that a symbol of `text` is.
fn declarations(text: &Version, digests: &HashMap<SymbolId, u64>) -> impl Fn(SymbolId) -> Option<Declared> {
    let tables = |it: &Document| {
        Arc::new(FileTables {
            surface: Surface::of(&it.outline),
            member_counts: api::member_counts(&it.outline),
            printer: Printer::new(it),
        })
    };
    let file = text.document().map(tables);
    move |id| Some(Declared { document: text.document()?.clone(), id, file: file.clone()?, digest: *digests.get(&id)? })
}

fn difference(
    change: Change,
    old: impl Fn(SymbolId) -> Option<Declared>,
    new: impl Fn(SymbolId) -> Option<Declared>,
) -> Option<SymbolChange> {
    let (what, before, now) = match change {
        Change::Added(id) => (ChangeKind::Added, None, new(id)?),
        Change::Removed(id) => (ChangeKind::Removed, None, old(id)?),
        Change::Signature(former, id) => (ChangeKind::Signature, old(former), new(id)?),
        Change::Body(former, id) => (ChangeKind::Body, old(former), new(id)?),
    };
    let is_mere_block = now.symbol().kind == Kind::Extension && now.symbol().bases.is_empty() && before.is_none();
    (!is_mere_block).then_some(SymbolChange { what, now, before, is_moved: false, heir: None, api: None })
}

/// Joins a removal and an addition that are alone in being alike, by ever looser likeness.
fn find_moves(all: &mut Vec<SymbolChange>) {
    let likenesses: [fn(&Declared) -> String; 4] = [
        |it| format!("{} {} {}", it.document.path.file_name(), it.path_in_namespace(), it.digest),
        |it| format!("{} {:?}", it.path_in_namespace(), it.symbol().parameters),
        Declared::path_in_namespace,
        |it| format!("{} {}", it.symbol().name, it.digest),
    ];
    let mut taken = HashSet::new();
    for likeness in likenesses {
        let key = |at, it: &Declared| (!taken.contains(&at)).then(|| likeness(it));
        for (old, new) in lone_pairs(all, key) {
            let (before, it) = (all[old].now.clone(), &mut all[new]);
            it.what = match has_same_header(before.both(), it.now.both()) {
                true if before.digest == it.now.digest => ChangeKind::Place,
                true => ChangeKind::Body,
                false => ChangeKind::Signature,
            };
            (it.before, it.is_moved) = (Some(before), true);
            taken.insert(old);
        }
    }
    let mut places = 0..;
    all.retain(|_| places.next().is_some_and(|at| !taken.contains(&at)));
}

/// A rename stays a removal and an addition, since it breaks what a removal does.
fn find_heirs(all: &mut [SymbolChange]) {
    for (old, new) in lone_pairs(all, |_, it| Some((it.document.path.clone(), it.body()?))) {
        all[old].heir = Some(all[new].now.clone());
    }
}

/// The places of each removal and addition that are the only ones of their language, kind and key.
fn lone_pairs<K: Hash + Eq>(all: &[SymbolChange], key: impl Fn(usize, &Declared) -> Option<K>) -> Vec<(usize, usize)> {
    let mut alike = HashMap::<_, (Vec<usize>, Vec<usize>)>::new();
    for (at, it) in all.iter().enumerate().filter(|(_, it)| it.before.is_none()) {
        let Some(key) = key(at, &it.now) else { continue };
        let (removed, added) =
            alike.entry((family_of(it.now.document.grammar), it.now.symbol().kind, key)).or_default();
        if it.what == ChangeKind::Removed { removed.push(at) } else { added.push(at) }
    }
    let lone = alike.into_values().filter(|(removed, added)| removed.len() == 1 && added.len() == 1);
    lone.map(|(removed, added)| (removed[0], added[0])).collect()
}

/// The members of a type that was added, removed or moved go without saying.
fn fold_members(all: &mut Vec<SymbolChange>) {
    let fate = |it: &SymbolChange| (it.now.document.path.clone(), it.what == ChangeKind::Removed, it.is_moved);
    let is_whole = |it: &&SymbolChange| {
        let symbol = it.now.symbol();
        it.is_moved || it.before.is_none() && !symbol.is_partial && (symbol.kind.is_type() || !symbol.bases.is_empty())
    };
    let wholes: HashSet<_> = all.iter().filter(is_whole).map(|it| (fate(it), it.now.id)).collect();
    all.retain_mut(|it| {
        let is_covered = it.now.document.outline.ancestors(it.now.id).any(|id| wholes.contains(&(fate(it), id)));
        it.is_moved &= !is_covered;
        !is_covered || matches!(it.what, ChangeKind::Signature | ChangeKind::Body)
    });
}
