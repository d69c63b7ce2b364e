//! Maps each name to the files that declare it.

use rustc_hash::FxBuildHasher;
use string_interner::backend::StringBackend;
use string_interner::{StringInterner, Symbol};

/// A file's position in the table.
pub(super) type FileId = u32;

/// The position that ends a list of postings.
const END: u32 = u32::MAX;
/// Fewer postings than twice this are not worth compacting.
const FEW_POSTINGS: usize = 1 << 21;

/// An inverted index of declared names.
///
/// A file stays listed under a name that it no longer declares. Callers read the file's outline
/// anyway, so a stale listing costs a lookup and is never an answer.
pub(super) struct NameIndex {
    names: StringInterner<StringBackend, FxBuildHasher>,
    /// The position of each name's newest posting, by the number that `names` gives to the name.
    heads: Vec<u32>,
    /// The postings of all names share one array, as linked lists.
    postings: Vec<Posting>,
    length_when_compacted: usize,
}

/// Says that one file declares a name.
#[derive(Clone, Copy)]
struct Posting {
    file: FileId,
    /// The position of the name's next older posting, or `END`.
    next: u32,
}

impl Default for NameIndex {
    fn default() -> Self {
        Self { names: StringInterner::new(), heads: Vec::new(), postings: Vec::new(), length_when_compacted: 0 }
    }
}

impl NameIndex {
    /// Lists `file` under `names`, which holds one name a line.
    pub(super) fn add(&mut self, file: FileId, names: &str) {
        for name in names.split('\n').filter(|name| !name.is_empty()) {
            let number = self.names.get_or_intern(name).to_usize();
            if number >= self.heads.len() {
                self.heads.resize(number + 1, END);
            }
            prepend(&mut self.postings, &mut self.heads[number], file);
        }
    }

    /// The files that are listed under `name`. One may come more than once.
    pub(super) fn files_declaring(&self, name: &str) -> impl Iterator<Item = FileId> {
        let head = self.names.get(name).map_or(END, |number| self.heads[number.to_usize()]);
        files_in_list(&self.postings, head)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(_, name)| name)
    }

    /// Drops the repeats that saving a file again leaves, once they could have doubled the size.
    ///
    /// A changed file is listed again under each of its names, and its earlier postings stay.
    pub(super) fn compact_if_due(&mut self) {
        if self.postings.len() < 2 * self.length_when_compacted.max(FEW_POSTINGS) {
            return;
        }
        let mut postings = Vec::new();
        for head in &mut self.heads {
            let mut files: Vec<FileId> = files_in_list(&self.postings, *head).collect();
            files.sort_unstable();
            files.dedup();
            *head = END;
            for file in files {
                prepend(&mut postings, head, file);
            }
        }
        self.length_when_compacted = postings.len();
        self.postings = postings;
    }
}

/// Puts `file` at the front of the list that begins at `head`, unless it is at the front already.
fn prepend(postings: &mut Vec<Posting>, head: &mut u32, file: FileId) {
    if postings.get(*head as usize).is_none_or(|newest| newest.file != file) {
        postings.push(Posting { file, next: *head });
        *head = postings.len() as u32 - 1;
    }
}

/// Follows the list that begins at `head`. `END` is beyond all postings, so looking it up ends the list.
fn files_in_list(postings: &[Posting], head: u32) -> impl Iterator<Item = FileId> {
    let list = std::iter::successors(postings.get(head as usize), |posting| postings.get(posting.next as usize));
    list.map(|posting| posting.file)
}
