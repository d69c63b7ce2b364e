//! Symbols that matter although no code names them.

use symbridge_cache::syntax::{Kind, Visibility};
use symbridge_cache::text::words::words;
use symbridge_navigate::auxiliary::is_auxiliary;
use symbridge_navigate::resolve::Target;

use crate::remarks::ImplicitUse;

/// Attributes that make no framework call anything.
const INERT_ATTRIBUTES: [&str; 38] = [
    "CLSCompliant",
    "Conditional",
    "DebuggerHidden",
    "DebuggerStepThrough",
    "Deprecated",
    "DoesNotReturn",
    "EditorBrowsable",
    "ExcludeFromCodeCoverage",
    "MaybeNull",
    "MemberNotNull",
    "MemberNotNullWhen",
    "MethodImpl",
    "NotNull",
    "NotNullIfNotNull",
    "Obsolete",
    "Pure",
    "RequiresDynamicCode",
    "RequiresUnreferencedCode",
    "SecurityCritical",
    "SecuritySafeCritical",
    "StackTraceHidden",
    "SuppressMessage",
    "SuppressWarnings",
    "UnconditionalSuppressMessage",
    "allow",
    "cache",
    "cached_property",
    "cfg",
    "classmethod",
    "dataclass",
    "deprecated",
    "derive",
    "inline",
    "lru_cache",
    "must_use",
    "property",
    "spec",
    "staticmethod",
];

/// Why the language itself looks for this very name, if it does.
pub fn by_language(target: &Target) -> Option<ImplicitUse> {
    let (symbol, language) = (target.symbol(), target.document().grammar.language_name());
    let is_entry = matches!(
        (&*symbol.name, language),
        ("Main", "csharp") | ("init", "go") | ("main", "go" | "rust" | "cpp" | "java" | "kotlin" | "dart")
    );
    let is_special = symbol.name.starts_with("__") && (symbol.name.ends_with("__") || language == "php");
    match (is_entry && symbol.kind.is_callable(), is_special) {
        (true, _) => Some(ImplicitUse::EntryPoint),
        (_, true) => Some(ImplicitUse::SpecialName),
        _ => None,
    }
}

/// Why a symbol without references may be called all the same, by way of its name.
pub(crate) fn called_unseen(target: &Target) -> Option<ImplicitUse> {
    let (document, symbol) = (target.document(), target.symbol());
    let language = document.grammar.language_name();
    let is_visible_member =
        matches!(symbol.kind, Kind::Method | Kind::Property | Kind::Field) && symbol.visibility != Visibility::Private;
    // These need no keyword to override, or to implement.
    let may_override = match language {
        "csharp" | "kotlin" => false,
        "go" => symbol.kind == Kind::Method && symbol.visibility == Visibility::Public,
        _ => is_visible_member && target.owner().is_some_and(|owner| !owner.bases.is_empty()),
    };
    let is_test = ["test", "benchmark", "example", "fuzz"].iter().any(|it| symbol.name.to_lowercase().starts_with(it));
    if may_override || words(&symbol.signature).any(|word| word == "override") {
        Some(ImplicitUse::Override)
    } else {
        (is_test && is_auxiliary(&document.path)).then_some(ImplicitUse::Test)
    }
}

pub fn by_attribute(target: &Target) -> Option<ImplicitUse> {
    let (document, symbol) = (target.document(), target.symbol());
    let mut attributes = symbol.attributes.iter().map(|it| it.of(document.source.text()));
    let is_inert = |attribute: &str| {
        let names = words(attribute.split('(').next().unwrap_or_default());
        names.map(|it| it.trim_end_matches("Attribute")).any(|it| INERT_ATTRIBUTES.contains(&it) || it == "doc")
    };
    (!attributes.all(is_inert)).then_some(ImplicitUse::Attribute)
}

/// Whether the member after it takes its value from its place.
pub(crate) fn numbers_the_next(target: &Target) -> Option<ImplicitUse> {
    let (document, id) = &target.declarations[0];
    let (symbol, outline, text) = (target.symbol(), &document.outline, document.source.text());
    let next = outline.children(outline.parent(*id)).find(|next| next > id).map(|next| &outline.symbols[next])?;
    let is_counted = match (symbol.kind, document.grammar.language_name()) {
        (Kind::EnumMember, "csharp" | "cpp" | "typescript") => !next.extent.of(text).contains('='),
        (Kind::Constant, "go") => {
            !next.signature.starts_with("const") && (next.signature.contains("iota") || !next.signature.contains('='))
        }
        _ => false,
    };
    (is_counted && next.kind == symbol.kind).then_some(ImplicitUse::NumbersLaterMembers)
}
