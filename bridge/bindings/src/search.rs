//! Finds the uses and the implementations of a symbol in the stored bindings.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Symbol;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::{find_whole, words};
use symbridge_workspace::{Query, RequestError};

use crate::model::{Place, ProjectPart};
use crate::reader::StoredBindings;
use crate::snapshot::FileId;
use crate::texts::Located;

/// A file without stored bindings is read, to see whether it could use the symbol. With more than this many, as after
/// an edit of a declaration, too many will.
const MAX_FILES_TO_READ: usize = 200;

/// The symbol that a search is about.
#[derive(Clone)]
pub struct Sought {
    pub symbol: Symbol,
    /// The offset of its name in each of its declarations. There is at least one.
    pub declarations: Vec<(Document, u32)>,
    /// The words by which code can name it.
    pub names: Vec<String>,
}

type Places = FxHashSet<Place>;

impl StoredBindings {
    /// The uses of a symbol, of the members that it overrides or implements, and of those that do so to it.
    pub async fn uses(self: &Arc<Self>, query: &Query, sought: Sought) -> Result<Vec<Located>, RequestError> {
        // A namespace has no one declaration. Without a name, nothing shows what a project that lacks something may hide.
        if sought.symbol.kind.is_namespace() || (sought.names.is_empty() && !self.is_whole()) {
            return Err(RequestError::NotStored);
        }
        let mut family = self.own_places(query, &sought).await?;
        if !sought.symbol.kind.has_members() {
            let parts = self.project_parts(query, &self.projects_seeing(&family)).await?;
            let above = follow(&family, pairs(&parts));
            let below = follow(&family, pairs(&parts).map(|(symbol, base)| (base, symbol)));
            family.extend(above.into_iter().chain(below));
        }

        // More projects may see a base than see the symbol itself.
        let projects = self.projects_seeing(&family);
        let parts = self.project_parts(query, &projects).await?;
        let search = Arc::new(Search { stored: self.clone(), sought, family });
        let choosing = search.clone();
        let files = query.blocking(move |query| choosing.files_to_search(query, &projects)).await?;
        let files = files.ok_or(RequestError::NotStored)?;
        self.require_files(query, files.clone()).await?;
        Ok(query.blocking(move |query| search.uses_in(query, &files, &parts)).await?)
    }

    /// The declarations that derive from a type, or that override or implement a member, at any level.
    pub async fn implementations(
        self: &Arc<Self>,
        query: &Query,
        sought: Sought,
    ) -> Result<Vec<Located>, RequestError> {
        let own = self.own_places(query, &sought).await?;
        let parts = self.project_parts(query, &self.projects_seeing(&own)).await?;
        let below = follow(&own, pairs(&parts).map(|(symbol, base)| (base, symbol)));
        let this = self.clone();
        let locate = move |query: &Query| {
            below.iter().filter(|place| !place.is_in_library()).map(|place| this.locate(query, place)).collect()
        };
        Ok(query.blocking(locate).await?)
    }

    async fn own_places(self: &Arc<Self>, query: &Query, sought: &Sought) -> Result<Places, RequestError> {
        let mut declarations = sought.declarations.clone();
        declarations.retain(|(document, _)| !self.snapshot().ids_of(&document.path).is_empty());
        // Only a server can say why nothing compiles it.
        if declarations.is_empty() {
            return Err(RequestError::NotStored);
        }
        let texts = self.texts.clone();
        let find = move |query: &Query| {
            let mut places = Places::default();
            for (document, offset) in declarations {
                let text = texts.get(&query.workspace, &document.path)?;
                if !text.is_read_as_by_server() || text.document.source.hash() != document.source.hash() {
                    return Ok(None);
                }
                places.insert(text.place_at(offset));
            }
            Ok(Some(places))
        };
        query.blocking(find).await?.ok_or(RequestError::NotStored)
    }

    /// The positions of the projects that can use any of the symbols at `places`.
    fn projects_seeing(&self, places: &Places) -> Vec<usize> {
        let snapshot = self.snapshot();
        let all = 0..snapshot.projects.len();
        let mut declaring = FxHashSet::default();
        for place in places {
            let Some(path) = place.source() else { return all.collect() };
            declaring.extend(snapshot.ids_of(path).iter().map(|id| id.project));
        }
        all.filter(|&position| snapshot.projects[position].sees.iter().any(|seen| declaring.contains(seen))).collect()
    }
}

/// One search for uses.
struct Search {
    stored: Arc<StoredBindings>,
    sought: Sought,
    /// The symbols whose uses count.
    family: Places,
}

impl Search {
    /// The files of `projects` that could use the symbol. It is `None` if that takes too long to tell. Blocks.
    fn files_to_search(&self, query: &Query, projects: &[usize]) -> Result<Option<Vec<FileId>>> {
        let index = &query.workspace.index;
        let snapshot = self.stored.snapshot();
        let mut holding = FxHashSet::default();
        for name in &self.sought.names {
            let lookup = query.with_parse_budget(|budget| index.holding(name, &RelPath::root(), budget));
            holding.extend(lookup.files.into_iter().map(|file| file.path));
        }
        let digests: FxHashSet<u32> = self.family.iter().map(Place::digest).collect();

        let mut files = Vec::new();
        let mut not_stored = Vec::new();
        for &project in projects {
            query.cancelled.check()?;
            for (source, label) in snapshot.projects[project].labels(index.store()).iter().enumerate() {
                let id = FileId { project, source };
                match label {
                    Some(label) if label.iter().any(|digest| digests.contains(digest)) => files.push(id),
                    Some(_) if holding.contains(snapshot.path(id)) => files.push(id),
                    Some(_) => {}
                    None => not_stored.push(id),
                }
            }
        }
        if not_stored.len() > MAX_FILES_TO_READ {
            return Ok(None);
        }
        for id in not_stored {
            if index.read(snapshot.path(id)).map_or(true, |document| self.could_be_used_in(&document)) {
                files.push(id);
            }
        }
        Ok(Some(files))
    }

    /// The name counts in a comment too, where it may be a link. A use through an alias is found by the cross-check.
    fn could_be_used_in(&self, document: &Document) -> bool {
        let text = document.source.text();
        let is_use = |offset: usize| document.outline.declared_at(offset as u32).is_none();
        self.sought.names.iter().any(|name| find_whole(text, name, &[]).any(is_use))
            || (document.grammar.language().navigation.may_use_unnamed)(&self.sought.symbol, text)
    }

    /// Blocks.
    fn uses_in(&self, query: &Query, files: &[FileId], projects: &[Arc<ProjectPart>]) -> Result<Vec<Located>> {
        let stored = &self.stored;
        let mut uses = Vec::new();
        for &id in files {
            query.cancelled.check()?;
            let Some(part) = stored.file_part(query.workspace.index.store(), id) else { continue };
            let is_sought: Vec<bool> =
                part.meanings.iter().map(|places| places.iter().any(|place| self.family.contains(place))).collect();
            if !is_sought.contains(&true) {
                continue;
            }

            let document = &stored.texts.get(&query.workspace, stored.snapshot().path(id))?.document;
            // A word such as `var` can mean the symbol without using it.
            let is_name = |offset: u32| {
                let word = document.source.text().get(offset as usize..).and_then(|rest| words(rest).next());
                self.sought.names.iter().any(|name| Some(name.as_str()) == word)
            };
            let named = part.names.iter().filter(|bound| is_sought.get(bound.meaning) == Some(&true));
            let unnamed = part.unnamed.iter().filter(|bound| is_sought.get(bound.meaning) == Some(&true));
            for bound in named.filter(|bound| is_name(bound.offset)).chain(unnamed) {
                uses.push(Located::InSource(document.clone(), bound.offset));
            }
        }

        for (used, place) in projects.iter().flat_map(|part| &part.uses) {
            if self.family.contains(used) {
                uses.push(stored.locate(query, place)?);
            }
        }
        Ok(uses)
    }
}

/// Each symbol with one that it derives from, overrides or implements.
fn pairs(parts: &[Arc<ProjectPart>]) -> impl Iterator<Item = (&Place, &Place)> {
    parts.iter().flat_map(|part| &part.bases).map(|(symbol, base)| (symbol, base))
}

/// All that `edges` lead to from `start`, in any number of steps.
fn follow<'a>(start: &'a Places, edges: impl Iterator<Item = (&'a Place, &'a Place)>) -> Vec<Place> {
    let mut next = FxHashMap::<&Place, Vec<&Place>>::default();
    for (from, to) in edges {
        next.entry(from).or_default().push(to);
    }
    let mut reached = Vec::new();
    let mut pending = Vec::from_iter(start);
    while let Some(place) = pending.pop() {
        // Taking the edges out keeps a place from being followed twice.
        for to in next.remove(place).unwrap_or_default() {
            reached.push(to.clone());
            pending.push(to);
        }
    }
    reached
}
