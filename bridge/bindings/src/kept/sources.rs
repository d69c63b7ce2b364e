//! Sums up the sources of one language, and finds the transcripts that hold for them.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use symbridge_cache::files::Revision;
use symbridge_cache::store::{Part, PartKey};
use symbridge_cache::text::{ContentHash, RelPath};
use symbridge_workspace::Query;

use super::transcript::{Entry, Spot, Transcript};
use crate::model::VERSION;

/// No question waits for more files than this to be indexed, only so that its answer can be kept.
const MAX_PENDING_FILES: usize = 500;
/// If more bodies than this have changed, nothing is read to see whether an answer still holds.
const MAX_CHANGED_FILES: usize = 200;

/// All sources of a language at one moment.
pub(super) struct Sources {
    pub(super) revision: Revision,
    /// What the store files their transcripts under.
    subject: String,
    /// A hash of their paths and skeletons.
    context: ContentHash,
    paths: Vec<RelPath>,
    /// One for each path.
    contents: Vec<ContentHash>,
    hash_of_contents: ContentHash,
}

/// The last sources of each language.
#[derive(Default)]
struct Latest(Mutex<FxHashMap<String, Arc<Sources>>>);

impl Sources {
    /// Whether any transcript of `language` is stored for this checkout. Blocks.
    pub(super) fn have_transcripts(query: &Query, language: &str) -> bool {
        !query.workspace.index.store().contexts_of(&subject(query, language)).is_empty()
    }

    /// The sources as of the last refresh. It is `None` while many are not indexed. Blocks.
    pub(super) fn current(query: &Query, language: &str) -> Option<Arc<Self>> {
        let index = &query.workspace.index;
        let revision = index.revision();
        let latest = query.workspace.slot::<Latest>();
        if let Some(known) = latest.0.lock().get(language).filter(|known| known.revision == revision) {
            return Some(known.clone());
        }
        if index.status().pending > MAX_PENDING_FILES {
            return None;
        }

        let is_source = |path: &RelPath| index.grammar_of(path).is_some_and(|it| it.language_name() == language);
        let paths = index.paths(&RelPath::root(), is_source);
        let versions = query.with_parse_budget(|budget| index.versions(&paths, budget))?;
        if index.revision() != revision {
            return None;
        }
        let subject = subject(query, language);
        let skeletons: Vec<u64> = versions.iter().map(|version| version.skeleton).collect();
        let context = ContentHash::of_value(&(VERSION, &subject, &paths, skeletons));
        let contents: Vec<ContentHash> = versions.iter().map(|version| version.content).collect();
        let hash_of_contents = ContentHash::of_value(&contents);

        let sources = Arc::new(Self { revision, subject, context, paths, contents, hash_of_contents });
        latest.0.lock().insert(language.to_owned(), sources.clone());
        Some(sources)
    }

    /// The entry for the symbol at `spot`, unless a body has changed since that has used the symbol or now may. Blocks.
    pub(super) fn entry(&self, query: &Query, spot: &Spot) -> Option<Entry> {
        let index = &query.workspace.index;
        let entry: Entry = index.store().part(self.place(ContentHash::of_value(spot)))?;
        if entry.contents == self.hash_of_contents {
            return Some(entry);
        }

        let earlier: Vec<ContentHash> = index.store().part(self.place(entry.contents))?;
        let mut changed = Vec::new();
        for (position, path) in self.paths.iter().enumerate() {
            if earlier.get(position) != Some(&self.contents[position]) {
                changed.push(path);
            }
        }
        let involved = entry.transcript.files();
        if changed.len() > MAX_CHANGED_FILES || changed.iter().any(|path| involved.contains(path)) {
            return None;
        }
        for path in changed {
            // The name counts in a string or a comment too, where it may be a type, a key or a link.
            let source = index.read_source(path).ok()?;
            if entry.transcript.names.iter().any(|name| source.text().contains(name)) {
                return None;
            }
        }
        Some(entry)
    }

    /// Stores `transcript` for the symbol at `spot`, together with what still holds of an earlier one. Blocks.
    pub(super) fn keep(&self, query: &Query, spot: &Spot, surroundings: ContentHash, transcript: Transcript) {
        let earlier = self.entry(query, spot).filter(|earlier| earlier.surroundings == surroundings);
        let mut joined = earlier.map(|earlier| earlier.transcript).unwrap_or_default();
        joined.extend(transcript);

        let store = query.workspace.index.store();
        let entry = Entry { surroundings, contents: self.hash_of_contents, transcript: joined };
        let mut parts = vec![Part::new(&self.subject, self.place(ContentHash::of_value(spot)), &(), &entry)];
        let place_of_contents = self.place(self.hash_of_contents);
        if store.part::<Vec<ContentHash>>(place_of_contents).is_none() {
            parts.push(Part::new(&self.subject, place_of_contents, &(), &self.contents));
        }
        store.add_parts(&parts);
    }

    fn place(&self, key: ContentHash) -> PartKey {
        PartKey { context: self.context, key }
    }
}

/// Each checkout has its own, since no other has the same surroundings.
fn subject(query: &Query, language: &str) -> String {
    let checkout = ContentHash::of(query.workspace.root().as_os_str().as_encoded_bytes());
    format!("answers about {language} in {}", checkout.short())
}
