//! Indexes the words of each declaration as *terms*: split, in lower case and stemmed, as a task's words are.
//!
//! `AddItems` gives the terms `add`, `item` and `add item`. A *node* is a declaration without its members, or the
//! file's code outside all declarations.

use std::collections::BTreeSet;
use std::sync::Arc;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use symbridge_base::error::Result;
use symbridge_cache::index::{Document, IndexedFile};
use symbridge_cache::syntax::Outline;
use symbridge_cache::text::words::{Word, pieces, word_spans};
use symbridge_cache::text::{Span, any_holds};
use symbridge_graph::{Graph, NodeLayout};
use symbridge_workspace::Query;
use symbridge_workspace::caches::FileCache;

/// A longer run of letters and digits is no name but data, such as a hash, and is not indexed.
const MAX_WORD_BYTES: usize = 80;

/// The terms of one file.
pub(super) struct FileTerms {
    /// These are sorted, and so are `in_file_name` and `in_folders`, for binary search.
    postings: Vec<Posting>,
    in_file_name: Vec<Word>,
    in_folders: Vec<Word>,
    /// How many words each of the file's nodes has.
    pub(super) node_lengths: Vec<u32>,
    /// How many words the file has.
    pub(super) length: u32,
}

/// How often one node has one term.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Posting {
    term: Word,
    /// The node's position among those of its file.
    pub(super) node: u32,
    pub(super) count: u16,
    /// Whether the node's own name has the term.
    pub(super) is_name: bool,
}

/// The terms of each of the graph's files, in order. They are kept for as long as a file is unchanged. This blocks.
pub(super) fn terms_of_graph(query: &Query, graph: &Graph) -> Result<Vec<Arc<FileTerms>>> {
    let files: Vec<&IndexedFile> = graph.files.iter().map(|file| &file.facts.file).collect();
    query.workspace.language_slot::<FileCache<FileTerms>>(graph.language).of_versions(query, &files, FileTerms::of)
}

impl FileTerms {
    fn of(document: &Document) -> Self {
        let text = document.source.text();
        let outline = &document.outline;
        let layout = NodeLayout::of(document);
        let docs = doc_comments(outline, &layout);

        let mut node_lengths = vec![0; layout.symbols.len()];
        let mut terms_by_word = FxHashMap::<&str, Vec<Word>>::default();
        let mut postings = FxHashMap::<(Word, u32), Posting>::default();
        for span in word_spans(text) {
            if span.range().len() > MAX_WORD_BYTES || any_holds(&outline.imports, span.start) {
                continue;
            }
            // A comment above a declaration is about that declaration.
            let node = documented_node(&docs, span.start).unwrap_or_else(|| layout.at(span.start));
            let is_name = layout.symbols[node].is_some_and(|id| outline.symbols[id].name_span.holds(span.start));
            node_lengths[node] += 1;

            let word = span.of(text);
            let node = node as u32;
            for &term in terms_by_word.entry(word).or_insert_with(|| terms_of_name(word)).iter() {
                let posting = postings.entry((term, node)).or_insert(Posting { term, node, count: 0, is_name: false });
                posting.count = posting.count.saturating_add(1);
                posting.is_name |= is_name;
            }
        }

        let mut postings: Vec<Posting> = postings.into_values().collect();
        postings.sort_unstable();
        Self {
            postings,
            in_file_name: sorted_terms(document.path.stem()),
            in_folders: sorted_terms(document.path.parent().as_str()),
            length: node_lengths.iter().sum(),
            node_lengths,
        }
    }

    /// A posting for each node that has `term`.
    pub(super) fn postings(&self, term: Word) -> &[Posting] {
        let from_first = &self.postings[self.postings.partition_point(|posting| posting.term < term)..];
        &from_first[..from_first.partition_point(|posting| posting.term == term)]
    }

    pub(super) fn has_in_name(&self, term: Word) -> bool {
        self.in_file_name.binary_search(&term).is_ok()
    }

    pub(super) fn has_in_folders(&self, term: Word) -> bool {
        self.in_folders.binary_search(&term).is_ok()
    }
}

/// Each doc comment with the node that it is about, sorted.
fn doc_comments(outline: &Outline, layout: &NodeLayout) -> Vec<(Span, usize)> {
    let mut docs = Vec::new();
    for (node, id) in layout.symbols.iter().enumerate() {
        if let Some(doc) = id.and_then(|id| outline.symbols[id].doc) {
            docs.push((doc, node));
        }
    }
    docs.sort_unstable();
    docs
}

/// The node whose doc comment holds `offset`.
fn documented_node(docs: &[(Span, usize)], offset: u32) -> Option<usize> {
    let &(doc, node) = docs[..docs.partition_point(|(doc, _)| doc.start <= offset)].last()?;
    if doc.holds(offset) { Some(node) } else { None }
}

fn sorted_terms(name: &str) -> Vec<Word> {
    let terms: BTreeSet<Word> = terms_of_name(name).into_iter().collect();
    terms.into_iter().collect()
}

/// A term for each piece of `name`, and one for each two neighbouring pieces.
fn terms_of_name(name: &str) -> Vec<Word> {
    let stems: Vec<String> = pieces(name).map(stem).collect();
    let mut terms: Vec<Word> = stems.iter().map(|stem| Word::of(stem)).collect();
    terms.extend(stems.windows(2).map(|two| pair(&two[0], &two[1])));
    terms
}

/// The English stem of `piece`, in lower case.
pub(super) fn stem(piece: &str) -> String {
    Stemmer::create(Algorithm::English).stem(&piece.to_lowercase()).into_owned()
}

/// The term for two stems that follow each other.
pub(super) fn pair(first: &str, second: &str) -> Word {
    Word::of(&format!("{first} {second}"))
}
