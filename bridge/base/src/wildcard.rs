//! This module matches names against patterns with `*` and `?`.
//!
//! Patterns of paths are globs, and are left to `globset`. A glob does not do for a name, since its `?` stands for one
//! byte and so misses the `ö` of `Größe`.

/// A pattern in which `*` stands for any text, `?` for one character, and every other character for itself.
#[derive(Clone, Debug)]
pub struct Wildcard(String);

impl Wildcard {
    pub fn new(pattern: &str) -> Self {
        Self(pattern.to_owned())
    }

    /// Whether all of `name` fits the pattern.
    pub fn matches(&self, name: &str) -> bool {
        matches(&self.0, name)
    }
}

/// Whether all of `name` fits `pattern`, which is read as a [`Wildcard`].
pub fn matches(pattern: &str, name: &str) -> bool {
    let mut pattern = pattern.chars();
    let mut name = name.chars();
    // What follows the last `*` in the pattern, and what follows the text that this `*` has taken so far.
    let mut last_star = None;
    loop {
        let wanted = pattern.next();
        if wanted == Some('*') {
            last_star = Some((pattern.clone(), name.clone()));
            continue;
        }
        match (wanted, name.next()) {
            (None, None) => return true,
            (Some(_), None) => return false,
            (Some(wanted), Some(found)) if wanted == found || wanted == '?' => continue,
            _ => {}
        }

        // After a mismatch, the last `*` takes one more character.
        let Some((after_star, untaken)) = &mut last_star else { return false };
        untaken.next();
        pattern = after_star.clone();
        name = untaken.clone();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stars_stand_for_any_text_and_question_marks_for_one_character() {
        for (pattern, name) in [("*", ""), ("a*b*c", "a/bbxc"), ("*ab", "aab"), ("Gr??e", "Größe"), ("[a]**", "[a]")]
        {
            assert!(matches(pattern, name), "{pattern} {name}");
        }
        for (pattern, name) in [("", "a"), ("?", ""), ("a*b", "abc"), ("a", "A"), ("[a]", "a"), ("*a?", "ba")] {
            assert!(!matches(pattern, name), "{pattern} {name}");
        }
    }
}
