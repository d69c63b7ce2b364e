//! Runs the steps of a signature change, and reports what may call the method without the compiler's knowing.

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_cache::syntax::{Kind, Modifiers};
use symbridge_edit::{Draft, ImplicitUse, Note, Objection, implicit};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::{References, raw_references};
use symbridge_navigate::resolve::Target;
use symbridge_navigate::search::Search;
use symbridge_workspace::{Place, Query};

use super::change::SignatureChange;
use super::family::{Family, expect_own_root};
use super::parameters::Parameter;
use super::rebinding::rebound_calls;
use super::{rewrite, unresolved};
use crate::csharp::{LANGUAGE, ParsedFile};
use crate::refactor::planning::{lines_of, unknown_uses};
use crate::refactor::usings::{self, Prunable};
use symbridge_refactor::signature::Alteration;

/// Plans `alteration` for the method, constructor or local function `target`.
pub async fn plan(query: &Query, target: Target, alteration: Alteration) -> Result<Draft> {
    expect_parameter_list(&target)?;
    let name_path = target.name_path();
    let target = &target;
    let family =
        query.with_server(LANGUAGE, |session| async move { Family::of(query, &session, target).await }).await??;
    let job = query.blocking(move |query| Job::new(query, name_path, family, alteration)).await?;

    let (found, coverage) = raw_references(query, &job.family.members).await?;
    let write = move |query: &Query| Ok((job.write(query, found, coverage)?, job.family));
    let ((draft, prunable), family) = query.blocking(write).await?;
    let mut draft = usings::prune(query, draft, prunable).await?;

    // A draft with an objection is refused anyway, so the server is not asked again.
    if draft.objections.is_empty() {
        let rebound =
            query.with_exclusive_lease(LANGUAGE, |lease| rebound_calls(query, lease, &family, draft.clone())).await??;
        draft.objections.extend(rebound);
    }
    Ok(draft)
}

fn expect_parameter_list(target: &Target) -> Result<()> {
    let symbol = target.symbol();
    if matches!(symbol.kind, Kind::Method | Kind::Constructor | Kind::Function) && symbol.parameters.is_some() {
        return Ok(());
    }
    let advice = if symbol.kind.is_type() {
        "For a constructor in its body, name Type/Type; change a primary one with apply_edits"
    } else {
        "Name a method or constructor"
    };
    Err(Code::InvalidArgument.error(format!("{} is a {}. {advice}", target.name_path(), symbol.kind.name())))
}

/// A checked change, with the declarations that it applies to.
struct Job {
    /// The name path of the method that the client named.
    name_path: String,
    family: Family,
    /// All declarations to rewrite: the family's members and its inactive overrides.
    declarations: Target,
    change: SignatureChange,
}

impl Job {
    /// Fails if `alteration` does not fit the family. Blocks.
    fn new(query: &Query, name_path: String, family: Family, alteration: Alteration) -> Result<Self> {
        let declarations = family.with_inactive(query)?;
        expect_own_root(query, &declarations)?;

        let mut parameter_lists = Vec::new();
        for (document, id) in &declarations.declarations {
            parameter_lists.push(Parameter::all(&ParsedFile::of(document.clone())?, *id)?);
        }
        let change = SignatureChange::new(parameter_lists, alteration)?;
        Ok(Self { name_path, family, declarations, change })
    }

    /// Rewrites the declarations and the `found` uses. Blocks.
    fn write(&self, query: &Query, mut found: References, coverage: Coverage) -> Result<(Draft, Vec<Prunable>)> {
        let mut draft = Draft::new(query.workspace.clone(), self.change.title(&self.name_path));

        let fitting_calls = unresolved::sift(query, &mut found, &self.family.members, &self.change);
        if let Some(sites) = lines_of(query, fitting_calls) {
            draft.notes.push(Note::PossibleCallsFit { sites });
        }
        draft.objections = unknown_uses(query, &found, coverage);
        self.report_unseen_callers(query, &mut draft)?;

        // Finding the family can turn up uses too, which a server may not report again. A place that is in both lists is
        // rewritten once.
        let mut uses = found.confirmed;
        uses.extend(self.family.uses());
        let prunable = rewrite::write(query, &self.declarations, uses, &self.change, &mut draft)?;
        if let Some(sites) = lines_of(query, self.family.inactive.clone()) {
            draft.notes.push(Note::InactiveOverridesChanged { sites });
        }
        Ok((draft, prunable))
    }

    /// Adds objections and notes for what the server cannot see: frameworks that call the method, declarations that are
    /// not compiled, and reflection.
    fn report_unseen_callers(&self, query: &Query, draft: &mut Draft) -> Result<()> {
        let members = &self.family.members;
        let name = &members.symbol().name;
        for declaration in &members.declarations {
            if let Some(reason) = self.implicit_use(&Target { declarations: vec![declaration.clone()] }) {
                draft.objections.push(Objection::MayHaveToKeepParameters { name: name.to_string(), reason });
                break;
            }
        }

        if let Some(sites) = lines_of(query, self.family.uncompiled.clone()) {
            draft.objections.push(Objection::UncompiledDeclarations { sites });
        }
        // Reflection finds neither a constructor nor a local function by the name that it has in the source.
        if members.symbol().kind == Kind::Method
            && let Some(sites) = lines_of(query, uses_by_reflection(query, name)?)
        {
            draft.notes.push(Note::ReflectionMayCall { sites });
        }
        Ok(())
    }

    /// Why something other than C# code may depend on the parameters of `member`.
    fn implicit_use(&self, member: &Target) -> Option<ImplicitUse> {
        if let Some(reason) = implicit::by_language(member) {
            return Some(reason);
        }
        if member.symbol().has(Modifiers::EXTERN) {
            return Some(ImplicitUse::External);
        }
        // Frameworks that call a method by its attribute can pass a cancellation token.
        if self.change.adds_token { None } else { implicit::by_attribute(member) }
    }
}

/// The places that have `"Save"` or `GetMethod(nameof(Cart.Save))` for the method `name`. Blocks.
fn uses_by_reflection(query: &Query, name: &str) -> Result<Vec<Site>> {
    let pattern = format!(r#""{0}"|\bGetMethod\(\s*nameof\([\w.]*\b{0}\)"#, regex::escape(name));
    // No file is excluded, and `false` has strings searched as well as code, since `"Save"` is a string.
    let (files, _) = Search::new(&pattern, "**/*.cs", "", false)?.run(query, &Place::everywhere())?;
    let mut sites = Vec::new();
    for file in &files {
        let document = query.workspace.read(&file.path)?;
        sites.extend(file.hits.iter().map(|hit| Site::at(&document, hit.offset)));
    }
    Ok(sites)
}
