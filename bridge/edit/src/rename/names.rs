//! This module checks that a rename's new name is one that the language allows.

use symbridge_base::error::{Code, Result};
use symbridge_cache::languages::rules::editing::EditingRules;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::words::is_word_char;
use symbridge_navigate::resolve::Target;

use crate::draft::Draft;

/// Fails unless `name` is one identifier, and another than `old_name`. A keyword passes here, and is refused later
/// as a syntax error.
pub fn check_valid(grammar: Grammar, old_name: &str, name: &str) -> Result<()> {
    let bare = without_signs(name, &grammar.language().editing);
    let is_allowed = |character: char| is_word_char(character) || grammar.name_characters().contains(&character);
    if bare.is_empty() || bare.starts_with(char::is_numeric) || !bare.chars().all(is_allowed) {
        let next = "Give one identifier, without its type or namespace";
        return Err(Code::Refused.error(format!("{name:?} is not a valid name. {next}")));
    }
    if name == old_name {
        return Err(Code::InvalidArgument.error(format!("it is called {name} already. Give another name")));
    }
    Ok(())
}

/// Fails if the server has taken `name` for a keyword and escaped it, which is not the name that was asked for.
pub(super) fn check_not_escaped(draft: &mut Draft, target: &Target, name: &str) -> Result<()> {
    let before = target.document();
    // In a Razor file, `@count` is how markup uses any name.
    if !draft.exists(&before.path)? || !before.grammar.can_parse() {
        return Ok(());
    }
    let Some(escape) = before.grammar.language().editing.keyword_escape else { return Ok(()) };

    let escaped = format!("{escape}{name}");
    let after = draft.document(&before.path)?;
    if after.source.text().matches(&escaped).count() > before.source.text().matches(&escaped).count() {
        return Err(Code::Refused.error(format!("{name} is a keyword. Choose another name, or give {escaped}")));
    }
    Ok(())
}

/// Returns `name` without the one sign that the language allows before or after it, as in `@class` or `empty?`.
fn without_signs<'a>(name: &'a str, rules: &EditingRules) -> &'a str {
    if let Some(escape) = rules.keyword_escape
        && let Some(bare) = name.strip_prefix(escape)
    {
        return bare;
    }
    name.strip_prefix(rules.name_prefixes).or_else(|| name.strip_suffix(rules.name_suffixes)).unwrap_or(name)
}
