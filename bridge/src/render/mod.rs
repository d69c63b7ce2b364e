//! Answers as text: rows grouped by file, within a budget, with a way to get the rest.

pub(crate) mod builds;
pub(crate) mod changes;
pub(crate) mod context;
pub(crate) mod library;
pub(crate) mod lines;
pub(crate) mod links;
pub(crate) mod metrics;
pub(crate) mod page;
pub(crate) mod problems;
pub(crate) mod review;
pub(crate) mod settings;
pub(crate) mod symbols;
pub(crate) mod tests;
pub(crate) mod tokens;

use std::fmt::Display;

use crate::workspace::Place;

/// The most rows in a list that has no pages.
pub(crate) const LISTED_IN_ERRORS: usize = 20;

/// The line above the rows that no server has confirmed.
pub(crate) const UNVERIFIED: &str = "unverified, by name only:";

/// `1 file`, `2 files`, `3 matches`.
pub(crate) fn plural(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// `text`, with `…` for all past `most` characters.
pub(crate) fn cut(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(at, _)| format!("{}…", &text[..at]))
}

/// `a, b, c and 4 more`.
pub(crate) fn listed(items: &[impl Display], most: usize) -> String {
    let shown: Vec<String> = items.iter().take(most).map(ToString::to_string).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

/// ` in src/Core`, or nothing for the whole project.
pub(crate) fn in_place(place: &Place) -> String {
    match (place.path.is_root(), place.is_ignored) {
        (true, _) => String::new(),
        (false, false) => format!(" in {}", place.path),
        (false, true) => format!(" in the ignored file {}", place.path),
    }
}
