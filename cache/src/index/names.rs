//! Which files declare each name.

use rustc_hash::FxBuildHasher;
use string_interner::backend::StringBackend;
use string_interner::{DefaultSymbol, StringInterner, Symbol};

use super::table::FileId;

const END: u32 = u32::MAX;

/// A superset: a file stays listed under a name that it no longer declares. Callers read the
/// file's outline anyway, so a stale listing costs a lookup and is never an answer.
pub(super) struct NameIndex {
    names: StringInterner<StringBackend, FxBuildHasher>,
    /// By name, its newest posting. The postings of all names share one array, as linked lists.
    heads: Vec<u32>,
    postings: Vec<Posting>,
    length_when_compacted: usize,
}

#[derive(Clone, Copy)]
struct Posting {
    file: FileId,
    next: u32,
}

impl Default for NameIndex {
    fn default() -> Self {
        Self { names: StringInterner::new(), heads: Vec::new(), postings: Vec::new(), length_when_compacted: 0 }
    }
}

impl NameIndex {
    /// `names` holds one name a line.
    pub(super) fn add(&mut self, file: FileId, names: &str) {
        for name in names.split('\n').filter(|name| !name.is_empty()) {
            let name = self.names.get_or_intern(name).to_usize();
            self.heads.resize(self.heads.len().max(name + 1), END);
            push(&mut self.postings, &mut self.heads[name], file);
        }
    }

    pub(super) fn files_declaring(&self, name: &str) -> impl Iterator<Item = FileId> {
        self.names.get(name).into_iter().flat_map(|name| self.files_of(name))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(_, name)| name)
    }

    /// Drops the repeats that saving a file again leaves, once they could have doubled the size.
    pub(super) fn compact_if_due(&mut self) {
        if self.postings.len() < 2 * self.length_when_compacted.max(1 << 21) {
            return;
        }
        let mut postings = Vec::new();
        for head in &mut self.heads {
            let mut files: Vec<FileId> = follow(&self.postings, *head).collect();
            files.sort_unstable();
            files.dedup();
            *head = END;
            files.into_iter().for_each(|file| push(&mut postings, head, file));
        }
        self.length_when_compacted = postings.len();
        self.postings = postings;
    }

    fn files_of(&self, name: DefaultSymbol) -> impl Iterator<Item = FileId> {
        follow(&self.postings, self.heads[name.to_usize()])
    }
}

fn push(postings: &mut Vec<Posting>, head: &mut u32, file: FileId) {
    if postings.get(*head as usize).is_none_or(|newest| newest.file != file) {
        postings.push(Posting { file, next: *head });
        *head = postings.len() as u32 - 1;
    }
}

fn follow(postings: &[Posting], head: u32) -> impl Iterator<Item = FileId> {
    std::iter::successors(postings.get(head as usize), |posting| postings.get(posting.next as usize)).map(|it| it.file)
}
