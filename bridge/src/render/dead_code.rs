//! Prints the declarations that nothing uses, each with the reason why it may be needed all the same.

use symbridge_base::phrases::plural;
use symbridge_base::rows::Row;
use symbridge_cache::languages::rules::review::HiddenUse;
use symbridge_insight::dead_code::{KeepReason, PossibleUse, Unresolved};

use super::files::within;
use super::listing::{Header, ToRow};
use crate::results::dead_code::{DeadCodeSummary, UnusedDeclaration, UnusedStatus};

impl Header for DeadCodeSummary {
    fn header(&self) -> String {
        let Self { place, dead, unresolved, uncertain, unlisted_public, proved_uses, coverage } = self;
        let mut header =
            format!("{dead} dead, {unresolved} unresolved, {uncertain} uncertain{} {coverage}", within(place));
        if *proved_uses > 0 {
            header += &format!("\nthe compiler has bound {}; any others go by name", plural(*proved_uses, "use"));
        }
        if *unlisted_public > 0 {
            let public = plural(*unlisted_public, "public declaration");
            header += &format!("\nand {public} that nothing here uses; include_public=true lists them");
        }
        header
    }
}

impl ToRow for UnusedDeclaration {
    fn to_row(&self) -> Row {
        let section = match self.status {
            UnusedStatus::Dead => "dead:",
            UnusedStatus::Unresolved => "unresolved:",
            UnusedStatus::Uncertain => "uncertain:",
        };
        let lines = self.location.lines.map(|lines| lines.to_string()).unwrap_or_default();
        let mut text = format!("  {lines} {} {}", self.kind, self.location.title());
        if let Some(reason) = self.keep_reason.and_then(keep_reason) {
            text += &format!(": {reason}");
        } else if let Some(user) = &self.dead_user {
            text += &format!(": only dead code uses it, as {user} does");
        }
        Row { headings: vec![section.to_owned(), self.location.path.to_string()], text }
    }
}

/// Says why an unused declaration may have to stay. `Runs` has no words: such a declaration is known to run with its
/// type or file, and so is not worth listing.
fn keep_reason(reason: KeepReason) -> Option<&'static str> {
    match reason {
        KeepReason::Uncertain(reason) => Some(possible_use(reason)),
        KeepReason::Unresolved(reason) => Some(unresolved(reason)),
        KeepReason::Public => Some("it is public API"),
        KeepReason::Test => Some("it is test code"),
        KeepReason::Generated => Some("it is generated"),
        KeepReason::Runs => None,
    }
}

fn unresolved(reason: Unresolved) -> &'static str {
    match reason {
        Unresolved::SyntaxError => "its file could not be fully parsed",
        Unresolved::UnreadFile => "a file that could use it was not read",
    }
}

/// Says why a declaration that no code names is not called dead.
fn possible_use(reason: PossibleUse) -> &'static str {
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

/// Words a reason that comes from the rules of the declaration's language.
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
