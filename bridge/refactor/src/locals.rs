//! This module renames a parameter or a local variable. No outline has those, so they are found by the server.

use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_base::phrases::listed;
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::text::words::is_word_char;
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::{Draft, ImplicitUse, Objection, Parsed, SiteLines, implicit, leads_to_member, rename};
use symbridge_navigate::binding::{Definition, bind_in};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_servers::{FileEdit, ServerError, Session};
use symbridge_workspace::Query;

use crate::calls::{Call, Function};
use crate::signature::{find_uses, uses_in_function};

const MAX_LISTED_LINES: usize = 10;
/// Python passes the arguments of these special methods by position, so it does not mind what they are called.
#[rustfmt::skip]
const CALLED_BY_POSITION: &[&str] = &[
    "__add__", "__aexit__", "__and__", "__contains__", "__delattr__", "__delitem__", "__eq__", "__exit__", "__ge__",
    "__get__", "__getattr__", "__getitem__", "__gt__", "__le__", "__lt__", "__mul__", "__ne__", "__or__", "__set__",
    "__setattr__", "__setitem__", "__setstate__", "__sub__", "__truediv__",
];

/// Returns the place where the parameter or local `name` of `function` is declared, if it has one.
pub async fn declared_in(query: &Query, function: &Target, name: &str) -> Result<Option<Site>> {
    let document = function.document();
    let places = variables_named(document, function.symbol().extent, name);
    let sites: Vec<Site> = places.iter().map(|place| Site::at(document, place.start)).collect();

    let mut declarations = Vec::new();
    for binding in bind_in(query, function.language().name, &sites).await?.into_iter().flatten() {
        // Python has a definition for each assignment to one variable, of which the first stands for all.
        let inside = binding.into_iter().filter_map(|definition| match definition {
            Definition::Project(site)
                if site.file.path == document.path && function.symbol().extent.holds(site.offset) =>
            {
                Some(site)
            }
            _ => None,
        });
        declarations.extend(inside.min_by_key(|site| site.offset));
    }
    declarations.sort_by_key(|site| site.offset);
    declarations.dedup_by_key(|site| site.offset);

    let has_block_scopes = !function.language().editing.indentation_is_syntax();
    // A local that hides a parameter, as in Rust's `let path = path.as_ref();`, is less likely to be meant.
    let has_parameter = declarations.first().is_some_and(|first| is_parameter_of(function, first));
    if declarations.len() > 1 && has_block_scopes && !has_parameter {
        let lines: Vec<u32> = declarations.iter().map(|site| site.line + 1).collect();
        let problem = format!("{} declares {name} on lines {}", function.name_path(), listed(&lines, MAX_LISTED_LINES));
        return Err(Code::Ambiguous.error(format!("{problem}. Give one as line, with its file as relative_path")));
    }
    // A server resolves nothing in code for another platform, but a parameter is known by where it stands.
    let parameter = sites.into_iter().find(|site| is_parameter_of(function, site));
    Ok(declarations.into_iter().next().or(parameter))
}

/// Returns the places in `within` where `name` stands by itself, and is no member.
fn variables_named(document: &Document, within: Span, name: &str) -> Vec<Span> {
    let text = document.source.text();
    let mut places = document.outline.occurrences_in(document.grammar, text, within, name);
    places.retain(|place| {
        let before = &text[..place.start as usize];
        !leads_to_member(before)
    });
    places
}

/// Plans to rename the parameter or local that is declared at `site`.
pub async fn plan(query: &Query, site: Site, new_name: &str) -> Result<Draft> {
    let new_name = new_name.trim();
    let document = query.workspace.document(&site.file)?;
    let rest = &document.source.text()[site.offset as usize..];
    let old_name = rest
        .split(|c: char| !is_word_char(c) && !document.grammar.name_characters().contains(&c))
        .next()
        .unwrap_or_default();
    rename::check_valid(document.grammar, old_name, new_name)?;

    let mut draft = Draft::new(query.workspace.clone(), format!("rename {old_name} to {new_name}"));
    let function = site.symbol().map(|id| Target { declarations: vec![(document.clone(), id)] });
    let has_keywords = document.grammar.language().refactoring.refactorer == Some(Refactorer::Python);
    let owner = function.filter(|function| is_parameter_of(function, &site));
    match owner {
        Some(function) if has_keywords => rename_keyword(query, &mut draft, &function, old_name, new_name).await?,
        Some(function) if is_unresolved(query, &function, &site).await? => {
            note_captures(query, &mut draft, &document, &site, new_name);
            let places = places_in_inactive_code(&function, old_name).unwrap_or_default();
            let edits: Vec<Replacement> = places.into_iter().map(|place| Replacement::new(place, new_name)).collect();
            draft.replace(&query.workspace.destination(&document.path)?, &edits)?;
        }
        _ => {
            note_captures(query, &mut draft, &document, &site, new_name);
            let (session, edits) = ask_server(query, &document, site.offset, new_name).await?;
            draft.apply_server_edits(&session, &edits)?;
        }
    }
    if draft.changed().is_empty() {
        let problem = format!("the language server gave no edits for {old_name}, which may be in inactive code");
        return Err(Code::Refused.error(format!("{problem}. Use apply_edits")));
    }
    Ok(draft)
}

fn is_parameter_of(function: &Target, site: &Site) -> bool {
    let Ok(file) = Parsed::of(function.document().clone()) else { return false };
    Function::named_at(&file, function.symbol().name_span.start).is_some_and(|it| it.list.holds(site.offset))
}

/// Whether the server knows nothing of the Rust parameter at `site`, as in code for another platform.
async fn is_unresolved(query: &Query, function: &Target, site: &Site) -> Result<bool> {
    let language = function.language();
    if language.refactoring.refactorer != Some(Refactorer::Rust) {
        return Ok(false);
    }
    let bindings = bind_in(query, language.name, std::slice::from_ref(site)).await?;
    Ok(bindings.into_iter().flatten().all(|definitions| definitions.is_empty()))
}

/// Returns the places in `function` at which its parameter `name` has to be renamed, going by the syntax. A local that
/// hides the parameter is renamed with it, which changes nothing. It is `None` if some place may be no variable.
fn places_in_inactive_code(function: &Target, name: &str) -> Option<Vec<Span>> {
    let file = Parsed::of(function.document().clone()).ok()?;
    let declaration = Function::named_at(&file, function.symbol().name_span.start)?;
    let places = uses_in_function(&file, &declaration, name);
    for &place in &places {
        let parent = file.node_at(place)?.parent()?;
        // In `Cart { total }` it is a field too, a macro can make anything of a name, and `"{total}"` may be plain text.
        let is_doubtful = matches!(parent.kind(), "shorthand_field_initializer" | "field_pattern")
            || matches!(parent.kind(), "macro_invocation" | "token_tree" | "string_literal" | "raw_string_literal");
        if is_doubtful || file.source()[place.end as usize..].starts_with("::") {
            return None;
        }
    }
    Some(places)
}

async fn ask_server(
    query: &Query,
    document: &Document,
    offset: u32,
    new_name: &str,
) -> Result<(Arc<Session>, Vec<FileEdit>)> {
    let ask = |session: Arc<Session>| async move {
        match query.in_time(session.rename(document, offset, new_name)).await {
            Err(ServerError::Rejected { message, .. }) => {
                Err(Code::Refused.error(format!("{} will not rename it: {message}", session.name())).into())
            }
            edits => Ok((session, edits?)),
        }
    };
    query.with_server(document.grammar.language_name(), ask).await?
}

/// Objects if the function around `site` has `new_name` for something else, which the two would then share.
fn note_captures(query: &Query, draft: &mut Draft, document: &Document, site: &Site, new_name: &str) {
    let whole_file = Span::new(0, document.source.text().len());
    let scope = site.symbol().map_or(whole_file, |id| document.outline.symbols[id].extent);
    let file = Parsed::of(document.clone()).ok();
    let function = file
        .as_ref()
        .zip(site.symbol())
        .and_then(|(file, id)| Some((file, Function::named_at(file, document.outline.symbols[id].name_span.start)?)));
    let places = match function {
        Some((file, function)) => uses_in_function(file, &function, new_name),
        None => variables_named(document, scope, new_name),
    };
    if !places.is_empty() {
        let sites: Vec<Site> = places.iter().map(|place| Site::at(document, place.start)).collect();
        draft.objections.push(Objection::NameCaptured {
            name: new_name.to_owned(),
            sites: SiteLines::of(&query.workspace, &sites),
        });
    }
}

/// Renames a parameter that calls can pass by its name. A call through a base passes that name to every override, so the
/// parameter is renamed in all of them. The server is trusted only inside each function, and the calls are found apart.
async fn rename_keyword(
    query: &Query,
    draft: &mut Draft,
    function: &Target,
    old_name: &str,
    new_name: &str,
) -> Result<()> {
    let uses = find_uses(query, function, true).await?;
    let mut edits: Vec<(RelPath, Replacement)> = Vec::new();
    for declaration in &uses.declarations {
        let file = Parsed::of(query.workspace.document(&declaration.file)?)?;
        let Some(member) = Function::named_at(&file, declaration.offset) else { continue };
        let Some(position) = member.position_of(&file, old_name) else { continue };
        let parameter = Site::at(&file.document, member.parameters[position].name.start);
        note_captures(query, draft, &file.document, &parameter, new_name);

        let (session, proposed) = ask_server(query, &file.document, parameter.offset, new_name).await?;
        for edit in &proposed {
            if let FileEdit::Change(path, text_edits) = edit
                && *path == file.document.path
            {
                let replacements = session.replacements(&file.document.source, text_edits).unwrap_or_default();
                edits.extend(replacements.into_iter().map(|replacement| (path.clone(), replacement)));
            }
        }
    }

    for site in &uses.references.confirmed {
        edits.extend(
            keyword_at(query, site, old_name).map(|span| (site.file.path.clone(), Replacement::new(span, new_name))),
        );
    }
    edits.sort_by_key(|(path, edit)| (path.clone(), edit.span));
    edits.dedup_by_key(|(path, edit)| (path.clone(), edit.span));
    for in_one_file in edits.chunk_by(|a, b| a.0 == b.0) {
        let replacements: Vec<Replacement> = in_one_file.iter().map(|(_, edit)| edit.clone()).collect();
        draft.replace(&query.workspace.destination(&in_one_file[0].0)?, &replacements)?;
    }

    let mut doubtful = uses.references;
    doubtful.unverified.retain(|(site, _)| keyword_at(query, site, old_name).is_some());
    let mut gaps = uses.coverage.into_gaps();
    if CALLED_BY_POSITION.contains(&&*function.symbol().name) {
        gaps.retain(|gap| !matches!(gap, Gap::CalledUnnamed));
    }
    let mut coverage = Coverage::complete();
    coverage.add_all(gaps);
    doubtful.note_unverified(&mut coverage);
    if coverage.is_partial() {
        let sites: Vec<Site> = doubtful.unverified.into_iter().map(|(site, _)| site).collect();
        draft.objections.push(Objection::UnknownUses { coverage, unverified: SiteLines::of(&query.workspace, &sites) });
    }
    // pytest, and frameworks that go by a decorator, pass what a parameter's name asks for.
    let is_test = implicit::by_outside_caller(function).filter(|reason| *reason == ImplicitUse::Test);
    if let Some(reason) = is_test.or_else(|| implicit::by_attribute(function)) {
        draft.objections.push(Objection::MayHaveToKeepName { name: old_name.to_owned(), reason });
    }
    Ok(())
}

/// Returns the keyword `name` among the arguments of the call at `site`.
fn keyword_at(query: &Query, site: &Site, name: &str) -> Option<Span> {
    let file = Parsed::of(query.workspace.document(&site.file).ok()?).ok()?;
    let mut keywords =
        Call::of_name_at(&file, site.offset)?.arguments.into_iter().filter_map(|argument| argument.keyword);
    keywords.find(|keyword| keyword.of(file.source()) == name)
}
