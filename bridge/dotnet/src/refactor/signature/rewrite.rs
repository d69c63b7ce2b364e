//! Makes the edits of a changed signature, file by file.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::IndexedFile;
use symbridge_cache::syntax::{NodeExt, SymbolId};
use symbridge_cache::text::{RelPath, Span};
use symbridge_edit::{Draft, Note, Objection, Obstacle};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::calls::Call;
use super::change::SignatureChange;
use super::parameters::Parameter;
use super::{arguments, declarations, docs, tokens};
use crate::csharp::{ParsedFile, ancestors};
use crate::refactor::planning::{apply, lines_of, message_with_sites};
use crate::refactor::usings::{self, Prunable, Using};
use symbridge_edit::Splices;

/// What the rewriting has come across, in all files.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) obstacles: BTreeMap<Obstacle, Vec<Site>>,
    /// The calls that have nothing to pass for the new parameter.
    calls_without_value: Vec<Site>,
    calls: usize,
}

/// Rewrites the declarations `members` and their `uses` in `draft`. Blocks.
///
/// Returns the directives that it added in case they are needed.
pub(super) fn write(
    query: &Query,
    members: &Target,
    uses: Vec<Site>,
    change: &SignatureChange,
    draft: &mut Draft,
) -> Result<Vec<Prunable>> {
    let mut findings = Findings::default();
    let mut prunable = Vec::new();
    for (indexed, sites) in group_by_file(members, uses).into_values() {
        let file = ParsedFile::of(query.workspace.document(&indexed)?)?;
        let edits = edits_in(&file, sites, members, change, &mut findings)?;
        let path = apply(query, draft, &file.document, edits.as_slice())?;

        if change.adds_token
            && let Some((_, id)) = members.declarations.iter().find(|(document, _)| document.path == indexed.path)
        {
            let added = import_token_type(draft, &path, *id)?;
            // The compiler calls a directive needless if only an inactive `#if` branch needs it, so a method under an
            // `#if` keeps it.
            if file.conditions(file.symbol(*id).name_span.start).is_empty() {
                prunable.push(Prunable { path, usings: added });
            }
        }
    }
    report(query, findings, members, change, draft)?;
    Ok(prunable)
}

/// Each file that has a declaration or a use, with its uses.
fn group_by_file(members: &Target, uses: Vec<Site>) -> BTreeMap<RelPath, (IndexedFile, Vec<Site>)> {
    let mut files = BTreeMap::new();
    for (document, _) in &members.declarations {
        files.entry(document.path.clone()).or_insert_with(|| (document.file(), Vec::new()));
    }
    for site in uses {
        let (_, sites) = files.entry(site.file.path.clone()).or_insert_with(|| (site.file.clone(), Vec::new()));
        sites.push(site);
    }
    files
}

/// Adds the `using` that the method `id` needs to name the token's type, and returns it if it is new.
fn import_token_type(draft: &mut Draft, path: &RelPath, id: SymbolId) -> Result<Vec<Using>> {
    // The file has been edited, but a new parameter is no symbol of the outline, so `id` is still the method's.
    let offset = draft.document(path)?.outline.symbols.get(id).map_or(0, |method| method.name_span.start);
    usings::add(draft, path, offset, &[Using::of_namespace(tokens::NAMESPACE)])
}

/// Puts `findings` into the notes and objections of `draft`. Fails if a call lacks a value that it needs.
fn report(
    query: &Query,
    findings: Findings,
    members: &Target,
    change: &SignatureChange,
    draft: &mut Draft,
) -> Result<()> {
    let Findings { obstacles, calls_without_value, calls } = findings;
    let is_required = change.added.as_ref().is_some_and(|new| new.default_value.is_none());
    if is_required && !calls_without_value.is_empty() {
        let problem = message_with_sites(query, "these calls need a value for the new parameter", calls_without_value);
        return Err(Code::InvalidArgument.error(format!("{problem}\nGive argument, or default_value")));
    }

    // These objections are certain, so they go before those in the draft, which say only what may be wrong.
    let mut objections = Vec::new();
    for (obstacle, sites) in obstacles {
        if let Some(sites) = lines_of(query, sites) {
            objections.push(Objection::CannotRewrite { obstacle, sites });
        }
    }
    draft.objections.splice(0..0, objections);
    draft.notes.insert(0, Note::SignatureChanged { declarations: members.declarations.len(), calls });

    if change.adds_token
        && let Some(sites) = lines_of(query, calls_without_value)
    {
        draft.notes.push(Note::CallsWithoutToken { sites });
    }
    Ok(())
}

/// The edits to `file`, for the uses at `sites` and for those of `members` that it declares.
pub(super) fn edits_in(
    file: &ParsedFile,
    mut sites: Vec<Site>,
    members: &Target,
    change: &SignatureChange,
    findings: &mut Findings,
) -> Result<Splices> {
    let mut declared = Vec::new();
    for ((document, id), parameters) in members.declarations.iter().zip(&change.old_lists) {
        if document.path == file.document.path {
            declared.push(Declared { id: *id, parameters });
        }
    }
    let mut rewriter = FileRewriter {
        file,
        members,
        change,
        declared: &declared,
        findings,
        edits: Splices::default(),
        dropped: Vec::new(),
    };

    // From the end, so that a call among the arguments of another is rewritten before it is moved.
    sites.sort_by_key(|site| Reverse(site.offset));
    sites.dedup_by_key(|site| site.offset);
    for site in sites {
        // A use in a comment is a link, such as `cref="Save(int)"`.
        if site.is_prose {
            docs::rewrite_link(file, site.offset, change, &mut rewriter.edits);
        } else if let Err(obstacle) = rewriter.rewrite_call(&site) {
            rewriter.add_obstacle(obstacle, site);
        }
    }
    for member in &declared {
        rewriter.rewrite_declaration(member)?;
    }
    Ok(rewriter.edits)
}

/// A member of the family that the file declares.
struct Declared<'a> {
    id: SymbolId,
    /// Its old parameters, whose names may differ from those of other members.
    parameters: &'a [Parameter],
}

struct FileRewriter<'a> {
    file: &'a ParsedFile,
    members: &'a Target,
    change: &'a SignatureChange,
    declared: &'a [Declared<'a>],
    findings: &'a mut Findings,
    edits: Splices,
    /// The arguments that go with a removed parameter.
    dropped: Vec<Span>,
}

impl<'a> FileRewriter<'a> {
    /// Gives the call at `site` its new arguments, or returns why that cannot be done safely.
    fn rewrite_call(&mut self, site: &Site) -> Result<(), Obstacle> {
        let Some(call) = Call::at(self.file, site.offset, self.members, self.change)? else { return Ok(()) };
        self.findings.calls += 1;
        let value = self.value_for(&call);
        if value.is_none() && self.change.added.is_some() {
            self.findings.calls_without_value.push(site.clone());
        }

        let items = arguments::rearranged(self.file, &call, self.change, value.as_deref())?;
        call.list.rewrite(self.file, &items, &mut self.edits);

        let Some(removed) = self.change.removed() else { return Ok(()) };
        let dropped = call.arguments_for(removed);
        self.dropped.extend(dropped.iter().map(|argument| argument.span()));
        if dropped.iter().any(|argument| arguments::has_effect(self.file, *argument)) {
            return Err(Obstacle::DropsSideEffect);
        }
        Ok(())
    }

    /// What `call` passes for the new parameter, if there is one and it has anything to pass.
    fn value_for(&self, call: &Call<'a>) -> Option<String> {
        let new = self.change.added.as_ref()?;
        if self.change.adds_token
            && let Some(token) = tokens::in_scope(self.file, call.name)
        {
            return Some(token.to_owned());
        }
        // A member of the family that calls another hands its own new parameter on.
        if self.sees_new_parameter(call) {
            // A call has to repeat the `ref` or `out` of a parameter, but not its `in`.
            let passing = ["ref ", "out "].into_iter().find(|word| new.written_type.starts_with(word));
            return Some(format!("{}{}", passing.unwrap_or_default(), new.name));
        }
        new.argument.clone()
    }

    /// Whether `call` is inside a member of the family, and can use that member's parameters.
    fn sees_new_parameter(&self, call: &Call<'a>) -> bool {
        for outer in ancestors(call.name) {
            if tokens::hides_outer_locals(self.file, outer) {
                return false;
            }
            // `outer` is the declaration of a member if its name stands where that member's does.
            if let Some(name) = outer.field("name")
                && self.declared.iter().any(|member| self.file.symbol(member.id).name_span == name.span())
            {
                return true;
            }
        }
        false
    }

    /// Rewrites a member's parameters and doc comment, and checks its body.
    ///
    /// The uses must be rewritten first. The check of the body needs the arguments that they put into `self.dropped`, and
    /// a `<param>` tag that moves takes along the links that have been rewritten in it.
    fn rewrite_declaration(&mut self, member: &Declared<'_>) -> Result<()> {
        let change = self.change;
        declarations::rewrite(self.file, member.id, change, &mut self.edits)?;
        if let Some(doc) = self.file.symbol(member.id).doc {
            docs::rewrite_tags(self.file, doc, member.parameters, change, &mut self.edits);
        }

        if let Some(new) = &change.added {
            self.forbid_in_body(member.id, &new.name, Obstacle::NameInUse)?;
        } else if let Some(index) = change.removed() {
            self.forbid_in_body(member.id, &member.parameters[index].name, Obstacle::StillUsed)?;
        }
        Ok(())
    }

    /// Reports `obstacle` for each use of `name` in the body of the method `id`, unless it is in a dropped argument.
    fn forbid_in_body(&mut self, id: SymbolId, name: &str, obstacle: Obstacle) -> Result<()> {
        for offset in declarations::uses_in_body(self.file, id, name)? {
            // When `depth` is removed, the recursive call `Walk(child, depth + 1)` loses that use with its argument.
            if !self.dropped.iter().any(|argument| argument.holds(offset)) {
                self.add_obstacle(obstacle, Site::at(&self.file.document, offset));
            }
        }
        Ok(())
    }

    fn add_obstacle(&mut self, obstacle: Obstacle, site: Site) {
        self.findings.obstacles.entry(obstacle).or_default().push(site);
    }
}
