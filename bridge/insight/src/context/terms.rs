//! The words of each declaration, as a task would have them: split, in lower case and stemmed.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::text::words::{Word, pieces, word_spans};
use symbridge_cache::text::{ContentHash, RelPath, any_holds};
use symbridge_graph::Graph;
use symbridge_graph::NodeLayout;
use symbridge_workspace::Query;

/// Longer runs are data.
const MAX_WORD_BYTES: usize = 80;

/// Kept for as long as a file is unchanged.
#[derive(Default)]
pub(super) struct KnownTerms(Mutex<FxHashMap<&'static str, ByPath>>);

type ByPath = FxHashMap<RelPath, (ContentHash, Arc<Terms>)>;

#[derive(Default)]
pub(super) struct Terms {
    /// Sorted.
    postings: Vec<Posting>,
    /// Sorted, and so are the next.
    pub(super) of_file_name: Vec<Word>,
    pub(super) of_folders: Vec<Word>,
    /// By unit, how many words it has.
    pub(super) lengths: Vec<u32>,
    pub(super) length: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Posting {
    term: Word,
    pub(super) unit: u32,
    pub(super) count: u16,
    /// The unit's own name has it.
    pub(super) is_name: bool,
}

/// By file of the graph. Blocks.
pub(super) fn of_graph(query: &Query, graph: &Graph) -> Result<Vec<Arc<Terms>>> {
    let terms = query.workspace.slot::<KnownTerms>();
    let mut known = terms.0.lock();
    let known = known.entry(graph.language.name).or_default();
    let read = |file: &symbridge_graph::File| {
        query.cancelled.check()?;
        match known.get(&file.facts.file.path) {
            Some((hash, terms)) if *hash == file.facts.file.hash => Ok(terms.clone()),
            _ => Ok(Arc::new(Terms::of(&query.workspace.document(&file.facts.file)?))),
        }
    };
    let all: Vec<Result<Arc<Terms>>> = graph.files.par_iter().map(read).collect();
    // What has been read is kept even if the call was stopped, so that the next one goes on from there.
    known.retain(|path, _| graph.file(path).is_some());
    for (file, terms) in graph.files.iter().map(|it| &it.facts.file).zip(&all) {
        if let Ok(terms) = terms {
            known.insert(file.path.clone(), (file.hash, terms.clone()));
        }
    }
    all.into_iter().collect()
}

pub(super) fn stem(piece: &str) -> String {
    Stemmer::create(Algorithm::English).stem(&piece.to_lowercase()).into_owned()
}

/// Two stems that follow each other.
pub(super) fn pair(first: &str, second: &str) -> Word {
    Word::of(&format!("{first} {second}"))
}

/// Each piece of a name, and each two neighbours.
fn terms_of(name: &str) -> Vec<Word> {
    let stems: Vec<String> = pieces(name).map(stem).collect();
    stems.iter().map(|it| Word::of(it)).chain(stems.windows(2).map(|it| pair(&it[0], &it[1]))).collect()
}

impl Terms {
    fn of(document: &Document) -> Self {
        let text = document.source.text();
        let outline = &document.outline;
        let units = NodeLayout::of(document);
        let sorted = |name: &str| Vec::from_iter(std::collections::BTreeSet::from_iter(terms_of(name)));
        let mut terms = Self {
            of_file_name: sorted(document.path.stem()),
            of_folders: sorted(document.path.parent().as_str()),
            lengths: vec![0; units.symbols.len()],
            ..Self::default()
        };
        // A comment above a declaration is about that declaration.
        let docs = units.symbols.iter().enumerate().filter_map(|(unit, id)| Some((outline.symbols[(*id)?].doc?, unit)));
        let mut docs: Vec<_> = docs.collect();
        docs.sort_unstable();
        let (mut split, mut counts) = (FxHashMap::<&str, Vec<Word>>::default(), FxHashMap::<_, (u16, bool)>::default());
        for span in
            word_spans(text).filter(|it| it.range().len() <= MAX_WORD_BYTES && !any_holds(&outline.imports, it.start))
        {
            let documented = docs[..docs.partition_point(|(doc, _)| doc.start <= span.start)].last();
            let unit =
                documented.filter(|(doc, _)| doc.holds(span.start)).map_or_else(|| units.at(span.start), |(_, it)| *it);
            let is_name = units.symbols[unit].is_some_and(|id| outline.symbols[id].name_span.holds(span.start));
            for &term in split.entry(span.of(text)).or_insert_with(|| terms_of(span.of(text))).iter() {
                let (count, has_name) = counts.entry((term, unit as u32)).or_default();
                (*count, *has_name) = (count.saturating_add(1), *has_name || is_name);
            }
            terms.lengths[unit] += 1;
        }
        terms.length = terms.lengths.iter().sum();
        terms.postings =
            counts.into_iter().map(|((term, unit), (count, is_name))| Posting { term, unit, count, is_name }).collect();
        terms.postings.sort_unstable();
        terms
    }

    pub(super) fn postings(&self, term: Word) -> &[Posting] {
        let from = &self.postings[self.postings.partition_point(|it| it.term < term)..];
        &from[..from.partition_point(|it| it.term == term)]
    }
}
