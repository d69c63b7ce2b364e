//! Words the reasons and remarks of reviews, context, dead code and scans.

use symbridge_base::phrases::plural;
use symbridge_cache::languages::rules::review::HiddenUse;
use symbridge_insight::context::{Reason, Relation};
use symbridge_insight::dead_code::{PossibleUse, Unresolved};
use symbridge_insight::diff::project_diff::FileChange;
use symbridge_insight::scan::Scan;

/// Gives the end of an answer's first line, and a line for what was left out on purpose.
pub(crate) fn scan_trust<T>(scan: &Scan<T>) -> String {
    match scan.generated {
        0 => scan.coverage.to_string(),
        count => format!("{}\nleft out: {}", scan.coverage, plural(count, "generated file")),
    }
}

pub(crate) fn file_change(change: FileChange) -> &'static str {
    match change {
        FileChange::Added => "new file",
        FileChange::Deleted => "deleted file",
        FileChange::Damaged => "has a syntax error, so its changes may be misread",
        FileChange::LooseCode => "code outside declarations changed",
        FileChange::Imports => "imports changed",
        FileChange::Unparsed => "changed",
    }
}

/// Says why `get_context` shows a declaration.
pub(crate) fn context_reason(reason: &Reason) -> String {
    match reason {
        Reason::AskedFor => "asked for".to_owned(),
        Reason::HoldsLine { line } => format!("holds line {line}"),
        Reason::Matches { words } => format!("matches {}", words.join(", ")),
        Reason::Neighbour { relation, of, is_confirmed } => {
            let relation = match relation {
                Relation::UsedBy => "used by",
                Relation::Uses => "uses",
                Relation::Tests => "tests",
                Relation::DerivesFrom => "derives from",
                Relation::BaseOrOverride => "base or override of",
            };
            format!("{relation} {of}{}", if *is_confirmed { "" } else { ", by name" })
        }
    }
}

pub(crate) fn unresolved(reason: Unresolved) -> &'static str {
    match reason {
        Unresolved::SyntaxError => "its file could not be fully parsed",
        Unresolved::UnreadFile => "a file that could use it was not read",
    }
}

/// Says why a declaration that no code names is not called dead.
pub(crate) fn possible_use(reason: PossibleUse) -> &'static str {
    match reason {
        PossibleUse::Member => "what it declares may be in use",
        PossibleUse::NameInMarkup => "markup or settings hold its name",
        PossibleUse::NameInString => "a string holds its name",
        PossibleUse::NameInImport => "an import holds its name",
        PossibleUse::NameInOtherCode => "other code holds its name",
        PossibleUse::ReflectionOverMembers => "reflection may go through its type's members",
        PossibleUse::RelatedType => "a related type declares it too",
        PossibleUse::Attribute => "a framework may find it by its attribute",
        PossibleUse::LibraryBase => "a library's base type may call it",
        PossibleUse::DynamicLookup => "its type looks members up by name",
        PossibleUse::EnumValue => "its value may be cast or stored",
        PossibleUse::SerializedData => "a serializer or binding may use it",
        PossibleUse::StructLayout => "it is part of a struct's layout",
        PossibleUse::Initializer => "it is set, and that may have effects",
        PossibleUse::InterfaceMember => "what implements its interface may need it",
        PossibleUse::AssemblyScan => "a scan of the assembly may find it",
        PossibleUse::FoundByBase => "a framework may find it by its base type",
        PossibleUse::Decorator => "its type's decorator may call it",
        PossibleUse::FriendAssembly => "InternalsVisibleTo shows it to another assembly",
        PossibleUse::EntityMapping => "EF may map it",
        PossibleUse::SerializerHook => "a serializer may call it",
        PossibleUse::GeneratedPart => "a generated part may use it",
        PossibleUse::CompilerPattern => "the compiler may call it",
        PossibleUse::Polyfill => "the compiler may need it",
        PossibleUse::CalledByBase => "its base type calls methods by name",
        PossibleUse::Language(reason) => hidden_use(reason),
    }
}

fn hidden_use(reason: HiddenUse) -> &'static str {
    match reason {
        HiddenUse::MacroOrLinker => "a macro, a template or the linker may use it unnamed",
        HiddenUse::NumbersOtherConstants => "its place may give other constants their values",
        HiddenUse::EmbeddedOrStructural => "it may be embedded, or fulfil an interface",
        HiddenUse::MergedDeclaration => "it may add to a type from elsewhere",
        HiddenUse::NamedInOtherCase => "it is named in another case",
        HiddenUse::RegisteredByBase => "its base class may register it",
        HiddenUse::ConventionalName => "a library may call it by its name",
        HiddenUse::SharedStatement => "one statement declares it with others",
    }
}
