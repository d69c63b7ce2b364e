//! What code outside the project can use, and what a change does to such code. It goes by source:
//! what only a binary would notice, as a constant's value, is no change.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Outline, Symbol, SymbolId, Visibility};
use symbridge_cache::text::words::{is_word_char, words};
use symbridge_graph::arity;
use symbridge_graph::implicit::has_word;

use crate::diff::project_diff::Declared;

/// No caller can tell whether these are there. Visibility is compared by itself.
const UNSEEN_WORDS: [&str; 7] = ["public", "protected", "internal", "partial", "extern", "new", "override"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ApiChange {
    Breaking,
    Additive,
}

/// Which of a file's declarations are public.
pub struct Surface {
    outline: Arc<Outline>,
    /// The names of its types that are not open to other code.
    closed_types: FxHashSet<Box<str>>,
}

impl Surface {
    pub fn of(outline: &Arc<Outline>) -> Self {
        let closed_types = outline.symbols.iter().filter(|it| it.kind.is_type() && !is_open(it));
        Self { outline: outline.clone(), closed_types: closed_types.map(|it| it.name.clone()).collect() }
    }

    pub fn has(&self, id: SymbolId) -> bool {
        let outline = &self.outline;
        let passes = |symbol: &Symbol| {
            // A block of methods is as open as the type that it is for.
            let extended = if symbol.kind == Kind::Extension { Some(&symbol.name) } else { symbol.qualifiers.last() };
            symbol.kind.is_namespace() || is_open(symbol) && extended.is_none_or(|it| !self.closed_types.contains(it))
        };
        let mut around = outline.ancestors(id).map(|it| &outline.symbols[it]);
        passes(&outline.symbols[id]) && around.all(|it| it.kind.has_members() && passes(it))
    }
}

/// How many of a declaration's members are of some sorts.
#[derive(Clone, Copy, Default)]
pub(crate) struct MemberCounts {
    constructors: usize,
    not_public: usize,
}

/// By each declaration that has members.
pub(crate) fn member_counts(outline: &Outline) -> FxHashMap<SymbolId, MemberCounts> {
    let mut all = FxHashMap::<SymbolId, MemberCounts>::default();
    for (id, symbol) in outline.symbols.iter().enumerate() {
        if let Some(parent) = outline.parent(id) {
            let counts = all.entry(parent).or_default();
            counts.constructors += usize::from(symbol.kind == Kind::Constructor);
            counts.not_public += usize::from(symbol.visibility != Visibility::Public);
        }
    }
    all
}

fn is_open(symbol: &Symbol) -> bool {
    symbol.visibility <= Visibility::Protected
}

pub(crate) fn of_addition(added: &Declared) -> Option<ApiChange> {
    let (document, id) = added.both();
    let outline = &document.outline;
    let symbol = added.symbol();
    let Some((parent, owner)) =
        outline.parent(id).map(|it| (it, &outline.symbols[it])).filter(|_| !symbol.kind.is_type())
    else {
        return is_own_api(added).then_some(ApiChange::Additive);
    };
    let members = added.file.member_counts.get(&parent).copied().unwrap_or_default();
    let are_others_public = members.not_public == usize::from(symbol.visibility != Visibility::Public);
    let is_optional = symbol.signature.contains(&format!("{}?", symbol.name)) || has_word(symbol, "static");
    let is_demanded =
        owner.kind == Kind::Interface && !has_body(document, symbol) && !is_optional || has_word(symbol, "abstract");
    // The constructor without parameters goes when the first is declared.
    let ends_default = symbol.kind == Kind::Constructor
        && owner.kind == Kind::Class
        && arity(symbol).0 > 0
        && !owner.is_partial
        && owner.parameters.is_none()
        && members.constructors == 1;
    // Rust code may list all variants or fields.
    let is_listed = document.grammar.language_name() == "rust"
        && !attribute_words(document, owner).contains("non_exhaustive")
        && (symbol.kind == Kind::EnumMember || symbol.kind == Kind::Field && are_others_public);
    if (ends_default || is_listed) && added.file.surface.has(parent) {
        return Some(ApiChange::Breaking);
    }
    is_own_api(added).then_some(if is_demanded { ApiChange::Breaking } else { ApiChange::Additive })
}

fn has_body(document: &Document, symbol: &Symbol) -> bool {
    let text = symbol.extent.of(document.source.text());
    text.contains("=>") || text.ends_with('}') && !text.contains("get;") && !text.contains("set;")
}

fn attribute_words<'a>(document: &'a Document, symbol: &Symbol) -> BTreeSet<&'a str> {
    symbol.attributes.iter().flat_map(|it| words(it.of(document.source.text()))).collect()
}

/// Whether callers lose something that the signature does not show.
fn loses_more((before, old): (&Document, &Symbol), (after, id): (&Document, SymbolId)) -> bool {
    let new = &after.outline.symbols[id];
    let (old_words, new_words) = (attribute_words(before, old), attribute_words(after, new));
    let is_in_interface = after.outline.parent(id).is_some_and(|it| after.outline.symbols[it].kind == Kind::Interface);
    let is_derived = |it: &&str| old_words.contains("derive") && it.starts_with(char::is_uppercase);
    old.kind != new.kind
        || is_in_interface && has_body(before, old) && !has_body(after, new)
        || old_words.difference(&new_words).any(|it| is_derived(it) || ["staticmethod", "classmethod"].contains(it))
}

/// The names that a file passes on from other files.
pub(crate) fn passed_on(document: &Document) -> BTreeSet<&str> {
    let (text, language) = (document.source.text(), document.grammar.language_name());
    let is_export = |it: &&str| match language {
        "python" => document.path.stem() == "__init__" && it.starts_with("from ") && !it.contains("__future__"),
        "rust" => it.starts_with("pub use"),
        _ => language == "typescript" && it.starts_with('{'),
    };
    let items =
        document.outline.imports.iter().map(|it| it.span.of(text)).filter(is_export).flat_map(|it| it.split(','));
    let declared: FxHashSet<&str> =
        document.outline.children(None).map(|it| &*document.outline.symbols[it].name).collect();
    let names = items.filter_map(|it| words(it).last()).filter(|it| !it.starts_with('_') && !declared.contains(it));
    names
        .chain(
            text.lines()
                .filter(|it| language == "typescript" && it.starts_with("export *"))
                .map(|it| it.trim_end_matches(';')),
        )
        .collect()
}

pub(crate) fn of_removal(removed: &Declared) -> Option<ApiChange> {
    let symbol = removed.symbol();
    // Other parts may remain. What this one declared is judged by itself.
    (is_own_api(removed) && !(symbol.is_partial && symbol.bases.is_empty())).then_some(ApiChange::Breaking)
}

/// An override is there for callers with or without it.
fn is_own_api(declared: &Declared) -> bool {
    declared.is_public() && !has_word(declared.symbol(), "override")
}

/// `is_at_same_address` says that code names it as before.
pub(crate) fn of_change(before: &Declared, after: &Declared, is_at_same_address: bool) -> Option<ApiChange> {
    let old = before.symbol();
    let new = after.symbol();
    match (before.is_public(), after.is_public()) {
        (false, false) => return None,
        (false, true) => return Some(ApiChange::Additive),
        (true, true)
            if is_at_same_address
                && new.visibility <= old.visibility
                && !loses_more((&before.document, old), after.both()) => {}
        (true, _) => return Some(ApiChange::Breaking),
    }
    let is_csharp = after.document.grammar.language_name() == "csharp";
    let (old_shape, new_shape) = (shape(old, is_csharp), shape(new, is_csharp));
    let without = |word: &str| new_shape.iter().copied().filter(|it| *it != word).collect::<Vec<_>>();
    let gains_bases =
        new.kind != Kind::Interface && new.bases.len() > old.bases.len() && new_shape.starts_with(&old_shape);
    let gains_accessor = new.kind == Kind::Property && ["set", "init"].iter().any(|it| without(it) == old_shape);
    if old_shape == new_shape && old.parameters == new.parameters {
        (new.visibility < old.visibility).then_some(ApiChange::Additive)
    } else if gains_bases
        || gains_accessor
        || without("virtual") == old_shape
        || !is_csharp && gains_options(&old_shape, &new_shape)
    {
        Some(ApiChange::Additive)
    } else {
        Some(ApiChange::Breaking)
    }
}

/// The words and marks of a signature, without a value and without private accessors.
fn shape(symbol: &Symbol, is_csharp: bool) -> Vec<&str> {
    let has_value = !symbol.kind.is_callable() && !symbol.kind.has_members() && symbol.kind != Kind::EnumMember;
    let mut rest = symbol.signature.split_once(" = ").filter(|_| has_value).map_or(&*symbol.signature, |(it, _)| it);
    let mut tokens: Vec<&str> = Vec::new();
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c| !is_word_char(c)).unwrap_or(rest.len()).max(first.len_utf8());
        let (token, after) = rest.split_at(length);
        rest = after;
        let is_unseen = UNSEEN_WORDS.contains(&token) && *token != *symbol.name || is_csharp && token == "async";
        let is_hidden = tokens.pop_if(|last| *last == "private").is_some();
        let _ = tokens.pop_if(|last| *last == "," && token == ")");
        if is_hidden && first.is_whitespace() {
            tokens.push("private");
        }
        tokens.extend((!first.is_whitespace() && !is_unseen && !is_hidden && token != ";").then_some(token));
    }
    tokens
}

/// Whether `new` is `old` with optional parameters after the last. In C# that breaks compiled callers.
fn gains_options(old: &[&str], new: &[&str]) -> bool {
    let same = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let Some(added) = new[same..].strip_suffix(&old[same..]).filter(|_| old.get(same) == Some(&")")) else {
        return false;
    };
    let mut depth = 0;
    let parameters = added.split(|token| {
        depth += i32::from(["(", "[", "{", "<"].contains(token)) - i32::from([")", "]", "}", ">"].contains(token));
        depth == 0 && *token == ","
    });
    let is_optional =
        |it: &[&str]| it.is_empty() || it.contains(&"=") || it.get(1) == Some(&"?") || ["*", "."].contains(&it[0]);
    (added.first() == Some(&",") || same > 0 && old[same - 1] == "(")
        && parameters.collect::<Vec<_>>().into_iter().all(is_optional)
}
