//! Words the notes and objections of a change.
//!
//! A note only informs, as in "made more visible: Sum". An objection is a reason to refuse the change.

use symbridge_base::coverage::Coverage;
use symbridge_base::gap::why_unchecked;
use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::{LISTED_IN_ERRORS, Row, UNVERIFIED, list};
use symbridge_edit::{
    AppliedFix, ImplicitUse, Note, Objection, Obstacle, ReboundCaller, SiteLines, WhyUsingsStay, Wording,
};

const NAMED_FILES: usize = 5;
const NAMED_FIXES: usize = 10;
const NAMED_MEMBERS: usize = 20;
const NAMED_FILES_WITH_USINGS: usize = 10;

/// Lets the history keep a change's notes and objections in the words that answers use.
pub(crate) const WORDING: Wording = Wording { note, objection };

pub(super) fn note(note: &Note) -> String {
    match note {
        Note::Recorded { text } => text.clone(),
        Note::Fixed { fixes } => {
            let fixes: Vec<String> = fixes.iter().map(applied_fix).collect();
            format!("fixed {}", listed(&fixes, NAMED_FIXES))
        }
        Note::Unfixable { count } => format!("{count} more have no fix that removes them"),
        Note::MayBeMoreToFix { coverage } => format!("there may be more {coverage}"),
        Note::FixesOutOfTime { files } => {
            format!("{} could not be gone through in time. Ask again to go on", plural(*files, "file"))
        }
        Note::OldNameRemains { name, count, sites } => {
            site_lines(&format!("{name} remains in {}, which may mean it", plural(*count, "place")), sites)
        }
        Note::SparedLaterWork { paths } => {
            format!("Left as it is, for the later work in it: {}", listed(paths, NAMED_FILES))
        }
        Note::ChangesGeneratedFile { path } => format!("{path} is generated, so its generator needs the same change"),
        Note::SignatureChanged { declarations, calls: 0 } => {
            format!("it has {}, and no call has to change", plural(*declarations, "declaration"))
        }
        Note::SignatureChanged { declarations, calls } => {
            format!("it has {} and {}", plural(*declarations, "declaration"), plural(*calls, "call"))
        }
        Note::PossibleCallsFit { sites } => site_lines(
            &format!("these may be calls too, and fit the new parameters as they stand\n{UNVERIFIED}"),
            sites,
        ),
        Note::InactiveOverridesChanged { sites } => {
            site_lines("these overrides are not compiled here, and were changed by their syntax alone", sites)
        }
        Note::ReflectionMayCall { sites } => site_lines("reflection may call it by its name here", sites),
        Note::CallsWithoutToken { sites } => {
            site_lines("no token is in scope at these calls, so they cannot be cancelled", sites)
        }
        Note::MadeMoreVisible { members } => {
            let members: Vec<String> =
                members.iter().map(|member| format!("{} ({})", member.name, member.access)).collect();
            format!("made more visible: {}", listed(&members, NAMED_MEMBERS))
        }
        Note::InitializerMoves { destination } => format!("its initializer now runs with those of {destination}"),
        Note::UsingsStay { reason, paths } => {
            let paths = listed(paths, NAMED_FILES_WITH_USINGS);
            format!("no using was removed from what is {}: {paths}", why_usings_stay(reason))
        }
        Note::UsingsOutOfTime { files, first } => {
            format!("{} from {first} on got no time. Name a smaller folder", plural(*files, "file"))
        }
        Note::UnusedImportsRemoved { names } => {
            format!("removed the unused import of {}", listed(names, NAMED_MEMBERS))
        }
        Note::OnlyImportsLeft { paths } => {
            format!("nothing but imports is left in {}. apply_edits has delete_file", listed(paths, NAMED_FILES))
        }
        Note::IgnoredFilesStay { paths } => format!("ignored, and so left in place: {}", listed(paths, NAMED_FILES)),
        Note::HelpersMoved { names } => {
            format!("moved with it, so that the two files need not import each other: {}", names.join(", "))
        }
        Note::StillExported { path } => format!("{path} exports it too, for the importers that cannot be rewritten"),
        Note::ActionsOnOffer { server, titles } if titles.is_empty() => {
            format!("{server} offers no action there. Try whole statements or the line of a name, or use apply_edits")
        }
        Note::ActionsOnOffer { server, titles } => format!("{server} offers, for title:\n  {}", titles.join("\n  ")),
        Note::FormattedBy { program } => format!("formatted by {program}"),
    }
}

pub(super) fn objection(objection: &Objection) -> String {
    match objection {
        Objection::Recorded { text } => text.clone(),
        Objection::UnknownUses { coverage, unverified } => {
            partial_search("not all of its uses are known", coverage, unverified)
        }
        Objection::MayStillBeUsed { name_path, coverage, unverified } => {
            partial_search(&format!("{name_path} may still be used"), coverage, unverified)
        }
        Objection::NamedOutsideCode { name_path, sites } => {
            site_lines(&format!("these strings or files may mean {name_path}"), sites)
        }
        Objection::UsedImplicitly { name_path, reason } => {
            format!("no code names {name_path}, but {}", implicit_use(*reason))
        }
        Objection::MayHaveToKeepName { name, reason } => {
            format!("{name} may have to keep its name: {}", implicit_use(*reason))
        }
        Objection::BecomesOverload { name, sites } => {
            site_lines(&format!("{name} is in use, and calls could go to the other overload"), sites)
        }
        Objection::UsesNotRenamed { sites } => site_lines("the language server leaves the old name in", sites),
        Objection::NameCaptured { name, sites } => {
            site_lines(&format!("{name} means something else where it would be used"), sites)
        }
        Objection::MayHaveToStay { name, reason } => format!("{name} may have to stay: {}", implicit_use(*reason)),
        Objection::MayHaveToKeepParameters { name, reason } => {
            format!("{name} may have to keep its parameters: {}", implicit_use(*reason))
        }
        Objection::UsedByGeneratedCode { places } => format!("generated code uses it: {}", listed(places, NAMED_FILES)),
        Objection::CannotRewrite { obstacle, sites } => site_lines(obstacle_heading(*obstacle), sites),
        Objection::UncompiledDeclarations { sites } => {
            site_lines("these declarations are not compiled here, and may have to change with it", sites)
        }
        Objection::CallsRebound { callers } => {
            let rows = callers.iter().take(LISTED_IN_ERRORS).map(rebound_row).collect();
            list("the compiler would resolve calls differently", rows, callers.len())
        }
        Objection::NamesChangeMeaning { destination, sites } => {
            site_lines(&format!("these names would mean something else once it is in {destination}"), sites)
        }
        Objection::UsesMembersLeftBehind { sites } => {
            site_lines("it uses these members of its own type, which the base class lacks", sites)
        }
        Objection::ExtensionCallsRedirected { sites } => {
            site_lines("with the usings that it brings along, these calls would go to another extension method", sites)
        }
        Objection::OutsideProjects { path } => {
            format!("{path} is in no project's folder, so a project file has to name it")
        }
        Objection::ProjectListsFiles { project, path } => {
            format!("{project} names its files one by one, so it has to name {path} too")
        }
    }
}

/// The line above the places that `obstacle` keeps from being rewritten.
fn obstacle_heading(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::UsedAsDelegate => "it is used as a delegate, whose parameters would no longer match",
        Obstacle::ArgumentsDoNotMatch => "the arguments of these calls cannot be matched with its parameters",
        Obstacle::DropsSideEffect => "the dropped argument may have a side effect",
        Obstacle::ImplicitCall => "the language calls it here without arguments that could be changed",
        Obstacle::NameInUse => "the new parameter's name means something else here",
        Obstacle::StillUsed => "the parameter is still used",
        Obstacle::UnreadableArguments => "these calls have an #if or a syntax error among their arguments",
        Obstacle::NeedsNamedArguments => {
            "these calls would need named arguments, which `params` or the overrides' different names rule out"
        }
        Obstacle::UsedAsValue => "it is used without being called, so whatever calls it later is not known",
        Obstacle::OtherParameters => "these overrides or overloads have other parameters",
        Obstacle::ReordersSideEffects => "these calls would work out arguments with side effects in another order",
        Obstacle::CommentAmongItems => "a comment would end up beside another parameter or argument",
        Obstacle::UnreadableFile => "these files use it, and cannot be refactored",
        Obstacle::NameTaken => "the name means something else here",
        Obstacle::ImportCycle => "the two modules would import each other, and need these names while they load",
        Obstacle::NotExported => "these names are not exported, and would be used from another package",
        Obstacle::OtherConditions => "it would be built or run under other conditions in the other file",
        Obstacle::SetsGlobal => "this sets a variable of the module, of which each file would have its own",
        Obstacle::NamedInString => "these strings name it by its old module",
    }
}

/// Words one call that would go to another overload.
fn rebound_row(ReboundCaller { path, name_path, line, is_gained }: &ReboundCaller) -> Row {
    let what = if *is_gained { "of another overload would reach it" } else { "would no longer reach it" };
    Row::under(path, format!("  {line} {name_path}: a call {what}"))
}

/// Gives the words that follow "no using was removed from what is".
fn why_usings_stay(reason: &WhyUsingsStay) -> &'static str {
    match reason {
        WhyUsingsStay::HasErrors => "in error",
        WhyUsingsStay::NotChecked { why } => why_unchecked(*why),
        WhyUsingsStay::HasConditionalCode => "partly under an #if or a cfg, where another configuration may need it",
    }
}

fn implicit_use(reason: ImplicitUse) -> &'static str {
    match reason {
        ImplicitUse::RecordField => "a generated constructor or a serializer may use each field of its type",
        ImplicitUse::EntryPoint => "it is an entry point",
        ImplicitUse::SpecialName => "the language uses it by its name",
        ImplicitUse::Override => "it may override or implement a member that a library calls",
        ImplicitUse::Test => "a test runner finds it by its name",
        ImplicitUse::Attribute => "a framework may find it by its attribute or decorator",
        ImplicitUse::NumbersLaterMembers => "the members after it would get other values",
        ImplicitUse::External => "code outside C# implements it",
    }
}

/// Gives `3 CS0168 by "Remove unused variable"`.
fn applied_fix(AppliedFix { code, title, count }: &AppliedFix) -> String {
    format!("{count} {code} by \"{title}\"")
}

/// Words a search for uses that had gaps, with the places that it could not confirm.
fn partial_search(claim: &str, coverage: &Coverage, unverified: &SiteLines) -> String {
    let header = format!("{claim} {coverage}");
    if unverified.total == 0 {
        return header;
    }
    site_lines(&format!("{header}\n{UNVERIFIED}"), unverified)
}

/// Returns `header`, and below it the lines, grouped by file.
fn site_lines(header: &str, sites: &SiteLines) -> String {
    let rows = sites.first.iter().map(|site| Row::under(&site.path, format!("  {} {}", site.line, site.text)));
    list(header, rows.collect(), sites.total)
}
