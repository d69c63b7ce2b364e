//! This file rewrites the specifiers that lead to or from files that move.

use std::sync::LazyLock;

use regex::Regex;
use symbridge_base::error::Result;
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::Draft;

use super::resolver::{Resolver, relative_specifier};
use crate::modules::shared::sources_of;
use crate::moves::Moves;

/// Matches the code that is followed by a specifier, and that specifier up to any `?query`. It reads components and
/// doc comments too, which no syntax tree has.
static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    let keywords = r"\b(?:from|import|module)\s*";
    let calls =
        r"\b(?:import|require|require\.resolve|mock|doMock|unmock|importActual|requireActual|new\s+URL)\s*\(\s*";
    let attributes = r"<reference\s+path\s*=\s*|<script\b[^>]*\bsrc\s*=\s*";
    Regex::new(&format!(r#"(?:{keywords}|{calls}|{attributes})["'`]([^"'`\s?$]+)["'`?]"#))
        .expect("the pattern is valid")
});

/// Returns each specifier in `text` with its place.
pub(super) fn specifiers(text: &str) -> impl Iterator<Item = (Span, &str)> {
    let found = SPECIFIER.captures_iter(text).filter_map(|found| found.get(1));
    found.map(|specifier| (Span::new(specifier.start(), specifier.end()), specifier.as_str()))
}

pub(crate) fn follow_files(draft: &mut Draft, moves: &Moves) -> Result<()> {
    let resolver = Resolver::new(draft);
    for path in sources_of(draft, Refactorer::TypeScript) {
        let Some(source) = draft.peek(&path) else { continue };
        let mut edits = Vec::new();
        for (span, specifier) in specifiers(source.text()) {
            if let Some(new) = specifier_after(&resolver, moves, &path, specifier).filter(|new| new != specifier) {
                edits.push(Replacement::new(span, new));
            }
        }
        if !edits.is_empty() {
            draft.replace(&path, &edits)?;
        }
    }
    Ok(())
}

/// Returns `specifier` as the file at `importer` has to write it after `moves`, if they concern it.
pub(super) fn specifier_after(
    resolver: &Resolver,
    moves: &Moves,
    importer: &RelPath,
    specifier: &str,
) -> Option<String> {
    let new_importer = moves.after(importer);
    let resolved = resolver.resolve(importer, specifier);
    // A relative path to something that is not indexed, such as a built file, still has to lead there.
    if resolved.is_none() && !specifier.starts_with('.') {
        return None;
    }
    let old = resolved.as_ref().map_or_else(|| importer.parent().resolve(specifier), |it| it.file.clone());
    let new = moves.after(&old);

    let keeps_way = relative_specifier(importer, &old) == relative_specifier(&new_importer, &new);
    if (specifier.starts_with('.') && keeps_way) || (!specifier.starts_with('.') && old == new) {
        return None;
    }
    Some(match resolved {
        Some(resolved) => resolved.with_alias_at(|folder| moves.after(folder)).specifier(&new_importer, &new),
        None => relative_specifier(&new_importer, &new),
    })
}
