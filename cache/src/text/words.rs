//! Finds identifiers, taken as runs of letters, digits and underscores, whatever the language.

use xxhash_rust::xxh3::xxh3_64;

use super::Span;

pub fn is_word_char(c: char) -> bool {
    c == '_' || c.is_alphanumeric()
}

/// The runs of letters, digits and underscores in `text`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty())
}

/// The pieces of a name as a reader sees them: `HTTP`, `Server` and `2` in `HTTPServer_2`.
pub fn pieces(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        let from_piece = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let (piece, after) = from_piece.split_at(first_piece_length(from_piece)?);
        rest = after;
        Some(piece)
    })
}

/// The length of the piece that `text` begins with, or `None` if `text` is empty.
fn first_piece_length(text: &str) -> Option<usize> {
    let mut chars = text.char_indices().peekable();
    let (_, mut previous) = chars.next()?;
    while let Some((at, c)) = chars.next() {
        // In a run of capitals, the last one begins a new piece if small letters follow it.
        let is_before_lowercase = chars.peek().is_some_and(|(_, next)| next.is_lowercase());
        let begins_word = c.is_uppercase() && (!previous.is_uppercase() || is_before_lowercase);
        if !c.is_alphanumeric() || begins_word || c.is_numeric() != previous.is_numeric() {
            return Some(at);
        }
        previous = c;
    }
    Some(text.len())
}

/// Where each of the [`words`] of `text` is.
pub fn word_spans(text: &str) -> impl Iterator<Item = Span> {
    words(text).map(|word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        Span::new(start, start + word.len())
    })
}

/// The offsets at which `name` stands alone. `also_joins` lists the other characters that the
/// language allows in a name.
pub fn find_whole<'a>(text: &'a str, name: &'a str, also_joins: &'a [char]) -> impl Iterator<Item = usize> + 'a {
    let joins = move |c: char| is_word_char(c) || also_joins.contains(&c);
    memchr::memmem::find_iter(text.as_bytes(), name).filter(move |&at| {
        // Only an end of the name that is part of a word can run into its neighbour: `+` stands alone in `a+b`.
        let joined_before = name.starts_with(joins) && text[..at].ends_with(joins);
        let joined_after = name.ends_with(joins) && text[at + name.len()..].starts_with(joins);
        !name.is_empty() && !joined_before && !joined_after
    })
}

/// The hash of a word, which stands for it in tables of millions of words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(u64);

impl Word {
    pub fn of(text: &str) -> Self {
        Self(xxh3_64(text.as_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_found() {
        let found = |text, joins| find_whole(text, "Find", joins).collect::<Vec<_>>();
        assert_eq!(found("Find Finder _Find éFind a.Find(", &[]), [0, 27]);
        assert_eq!(found("$Find Find", &['$']), [6]);
    }

    #[test]
    fn a_name_splits_where_a_reader_would() {
        assert_eq!(pieces("_IHTTPServer2_éÉcole.x").collect::<Vec<_>>(), ["IHTTP", "Server", "2", "é", "École", "x"]);
    }
}
