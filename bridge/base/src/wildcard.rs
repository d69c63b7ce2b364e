//! This module matches names against patterns with `*` and `?`.
//!
//! A glob does not do for the name of a declaration, since its `?` stands for one byte and so misses the `ö` of `Größe`.

use globset::{Glob, GlobSet};
use regex::Regex;

/// Compiles a fixed list of our own patterns, such as `*.pem`, to be matched all at once.
pub(crate) fn any_of(patterns: &[&str]) -> GlobSet {
    let globs = patterns.iter().map(|pattern| Glob::new(pattern).expect("the pattern is a valid glob"));
    GlobSet::new(globs).expect("the list is small")
}

/// A pattern in which `*` stands for any text, `?` for one character, and every other character for itself.
#[derive(Clone, Debug)]
pub struct Wildcard {
    /// It is `None` for a pattern that is too long to compile, and so far longer than any name.
    regex: Option<Regex>,
}

impl Wildcard {
    pub fn new(pattern: &str) -> Self {
        let translated = regex::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
        Self { regex: Regex::new(&format!("(?s)^{translated}$")).ok() }
    }

    /// Whether all of `name` fits the pattern.
    pub fn matches(&self, name: &str) -> bool {
        self.regex.as_ref().is_some_and(|regex| regex.is_match(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stars_stand_for_any_text_and_question_marks_for_one_character() {
        for (pattern, name) in
            [("*", ""), ("a*b*c", "a/bbxc"), ("*ab", "aab"), ("Gr??e", "Größe"), ("[a]**", "[a]"), (r"a\*", r"a\b")]
        {
            assert!(Wildcard::new(pattern).matches(name), "{pattern} {name}");
        }
        for (pattern, name) in [("", "a"), ("?", ""), ("a*b", "abc"), ("a", "A"), ("[a]", "a"), ("*a?", "ba")] {
            assert!(!Wildcard::new(pattern).matches(name), "{pattern} {name}");
        }
    }
}
