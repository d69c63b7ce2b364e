//! Moves a top-level type to another file, and into the namespace that fits that file's folder.

use std::collections::BTreeMap;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Modifiers, Symbol};
use symbridge_cache::text::words::{find_whole, is_word_char};
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::{Draft, declarations};
use symbridge_navigate::occurrences::{Site, occurrences};
use symbridge_navigate::references::raw_references;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::move_type::{is_alone_in_file, only_declaration, usings_of_unconditional_code};
use super::namespaces::{is_within, namespace_at, type_path};
use super::new_file;
use super::planning::unknown_uses;
use super::usings::{self, Prunable, Using};
use crate::csharp::{LANGUAGE, ParsedFile};
use crate::refusal::refusal;

/// A type on its way.
struct Move {
    target: Target,
    from: RelPath,
    to: RelPath,
    old_namespace: String,
    new_namespace: String,
}

pub async fn plan(query: &Query, target: Target, target_path: String) -> Result<Draft> {
    let moved = query.blocking(move |query| Move::new(query, target, &target_path)).await?;
    let mut draft = Draft::new(query.workspace.clone(), format!("move {} to {}", moved.target.name_path(), moved.to));
    let mut uses = Vec::new();
    if moved.old_namespace != moved.new_namespace {
        let (found, coverage) = raw_references(query, &moved.target).await?;
        draft.objections = unknown_uses(query, &found, coverage);
        uses = found.confirmed;
    }

    let write = move |query: &Query| {
        uses.extend(moved.possible_extension_calls(query));
        let mut prunable = moved.redirect_users(query, &mut draft, uses)?;
        prunable.extend(moved.carry_over(query, &mut draft)?);
        moved.drop_usings_of_emptied_namespace(&mut draft)?;
        Ok((draft, prunable))
    };
    let (draft, prunable) = query.blocking(write).await?;
    usings::prune(query, draft, prunable).await
}

impl Move {
    fn new(query: &Query, target: Target, target_path: &str) -> Result<Self> {
        let (document, id) = only_declaration(&target)?;
        if type_path(document, id).len() > 1 {
            let name = target.name_path();
            return Err(Code::InvalidArgument.error(format!("{name} is not a top-level type. Use move_type")));
        }
        let from = query.workspace.destination(&document.path)?;
        let to = new_file::path_for(query, &from, "", target_path)?;
        if from == to {
            return Err(refusal(format!("{} is in {to} already. Give another target_path", target.name_path())));
        }
        let old_namespace = namespace_at(document, target.symbol().name_span.start);
        let new_namespace =
            if old_namespace.is_empty() { String::new() } else { fitting_namespace(query, &from, &old_namespace, &to) };
        Ok(Self { target, from, to, old_namespace, new_namespace })
    }

    /// Returns the places with the name of one of the type's extension methods. Their callers do not name the type.
    fn possible_extension_calls(&self, query: &Query) -> Vec<Site> {
        let outline = &self.target.document().outline;
        let members = outline.children(Some(self.target.id())).map(|id| &outline.symbols[id]);
        let is_csharp = |path: &RelPath| query.workspace.language_of(path).as_deref() == Some(LANGUAGE);
        let mut sites = Vec::new();
        for member in
            members.filter(|member| member.has(Modifiers::EXTENSION) && self.old_namespace != self.new_namespace)
        {
            sites.extend(occurrences(query, &member.name, is_csharp, &mut Coverage::syntax()));
        }
        sites
    }

    /// Rewrites the `uses` that name the old namespace, and gives the files of the others a `using` for the new one.
    fn redirect_users(&self, query: &Query, draft: &mut Draft, uses: Vec<Site>) -> Result<Vec<Prunable>> {
        let mut by_file = BTreeMap::<RelPath, Vec<u32>>::new();
        for site in uses {
            by_file.entry(query.workspace.destination(&site.file.path)?).or_default().push(site.offset);
        }

        let mut prunable = Vec::new();
        for (path, offsets) in by_file {
            let document = draft.document(&path)?;
            let text = document.source.text();
            let mut edits = Vec::new();
            let mut needs_using = false;
            for &offset in &offsets {
                match self.qualifier_before(text, offset) {
                    Some(qualifier) => edits.push(Replacement::new(qualifier, &self.new_namespace)),
                    None if path == self.from && self.target.symbol().extent.holds(offset) => {}
                    None => needs_using |= !is_within(&namespace_at(&document, offset), &self.new_namespace),
                }
            }
            edits.dedup_by_key(|edit| edit.span);
            draft.replace(&path, &edits)?;

            if needs_using && !document.grammar.can_parse() {
                draft.replace(&path, &[razor_using(text, &self.new_namespace)])?;
            } else if needs_using {
                let mut added = usings::add(draft, &path, offsets[0], &[Using::of_namespace(&self.new_namespace)])?;
                added.push(Using::of_namespace(&self.old_namespace));
                // The compiler cannot tell what the code in an inactive `#if` needs.
                if document.outline.conditionals.is_empty() && (path != self.from || !self.leaves_nothing()) {
                    prunable.push(Prunable { path, usings: added });
                }
            }
        }
        Ok(prunable)
    }

    /// Returns the part of the old namespace that is written before the name at `offset`, as in `Models.Cart`.
    fn qualifier_before(&self, text: &str, offset: u32) -> Option<Span> {
        let before = text[..offset as usize].strip_suffix('.')?;
        let written = &before[before.trim_end_matches(|c| is_word_char(c) || c == '.').len()..];
        let is_namespace = self.old_namespace == written || self.old_namespace.ends_with(&format!(".{written}"));
        if is_namespace { Some(Span::new(before.len() - written.len(), before.len())) } else { None }
    }

    fn leaves_nothing(&self) -> bool {
        is_alone_in_file(self.target.document(), self.target.id())
    }

    /// Takes the type out of its file and puts it into the new one, with all `using` directives that it may need.
    fn carry_over(&self, query: &Query, draft: &mut Draft) -> Result<Vec<Prunable>> {
        let file = ParsedFile::of(draft.document(&self.from)?)?;
        let id = self.target.id();
        let span = file.with_comments(id);
        let mut wanted = usings::in_force(&file, file.symbol(id).name_span.start);
        wanted.retain(|using| !using.is_global);
        let copied = usings_of_unconditional_code(&file);

        if draft.exists(&self.to)? {
            let document = draft.document(&self.to)?;
            let Some(last) = (0..document.outline.symbols.len()).rfind(|&id| type_path(&document, id) == [id]) else {
                return Err(refusal(format!(
                    "{} has no type to put it beside. Give a new file as target_path",
                    self.to
                )));
            };
            let code = file.document.source.with_indentation(span).of(file.source());
            draft.replace(&self.to, &declarations::insert_after(&document, last, code)?)?;
        } else {
            new_file::create(query, draft, &file, id, span.of(file.source()), &self.to)?;
            let created = draft.document(&self.to)?;
            draft.replace(&self.to, &Vec::from_iter(self.namespace_edit(&created)?))?;
        }
        // An attribute of the assembly and a global `using` matter even in a file without types.
        if self.leaves_nothing() && !["[assembly:", "global using"].iter().any(|it| file.source().contains(it)) {
            draft.delete(&self.from)?;
        } else {
            draft.replace(&self.from, &[declarations::delete_span(&file.document, span)?])?;
        }

        // It has seen the types of its old namespace, and of those around that, without a `using`.
        let mut outer = self.old_namespace.as_str();
        while !is_within(&self.new_namespace, outer) {
            if has_namespace(draft, outer) {
                wanted.push(Using::of_namespace(outer));
            }
            outer = outer.rsplit_once('.').map_or("", |(outer, _)| outer);
        }
        let document = draft.document(&self.to)?;
        let name_offset = document
            .outline
            .symbols
            .iter()
            .rfind(|it| it.name == self.target.symbol().name)
            .map_or(0, |it| it.name_span.start);
        let mut added = usings::add(draft, &self.to, name_offset, &wanted)?;
        added.extend(copied);
        if !document.outline.conditionals.is_empty() {
            added.clear();
        }
        Ok(vec![Prunable { path: self.to.clone(), usings: added }])
    }

    /// Returns the edit that gives the new file its namespace.
    fn namespace_edit(&self, created: &Document) -> Result<Option<Replacement>> {
        let namespaces: Vec<&Symbol> =
            created.outline.symbols.iter().filter(|symbol| symbol.kind.is_namespace()).collect();
        match namespaces[..] {
            _ if self.old_namespace == self.new_namespace => Ok(None),
            [only] => {
                let before = &created.source.text()[..only.name_span.end as usize];
                let start = before.trim_end_matches(|c| is_word_char(c) || c == '.').len();
                Ok(Some(Replacement::new(Span::new(start, before.len()), &self.new_namespace)))
            }
            _ => Err(refusal(format!("{} nests its namespaces. Write them as one first", self.from))),
        }
    }

    /// A `using` of a namespace that is gone is an error.
    fn drop_usings_of_emptied_namespace(&self, draft: &mut Draft) -> Result<()> {
        // The library has namespaces of these names too.
        let is_shared = ["System", "Microsoft"].iter().any(|name| is_within(&self.old_namespace, name));
        if self.old_namespace.is_empty() || is_shared || has_namespace(draft, &self.old_namespace) {
            return Ok(());
        }
        let directive = format!("using {};", self.old_namespace);
        for path in draft.paths(|path| path.extension() == "cs") {
            if draft.peek(&path).is_some_and(|source| source.text().contains(&directive)) {
                let all = usings::all(&draft.document(&path)?);
                let spans: Vec<Span> =
                    all.iter().filter(|it| it.using.text.ends_with(&directive)).map(|it| it.span).collect();
                usings::remove(draft, &path, &spans)?;
            }
        }
        Ok(())
    }
}

/// Whether any file of `draft` declares `namespace` or one inside it.
fn has_namespace(draft: &Draft, namespace: &str) -> bool {
    let declaration = format!("namespace {namespace}");
    let declares = |text: &str| find_whole(text, &declaration, &[]).next().is_some();
    draft
        .paths(|path| path.extension() == "cs")
        .iter()
        .any(|path| draft.peek(path).is_some_and(|it| declares(it.text())))
}

/// Returns the namespace for the file at `to`: its own, or that of the nearest folder which has sources, followed by the
/// names of the folders below that one. The folder of `from` has `old_namespace`, and a project without sources its name.
fn fitting_namespace(query: &Query, from: &RelPath, old_namespace: &str, to: &RelPath) -> String {
    let index = &query.workspace.index;
    let namespace_of = |path: &RelPath| {
        let document = query.workspace.read(path).ok()?;
        let first_type = document.outline.symbols.iter().find(|symbol| symbol.kind.is_type())?;
        Some(namespace_at(&document, first_type.name_span.start)).filter(|namespace| !namespace.is_empty())
    };
    if let Some(own) = namespace_of(to) {
        return own;
    }

    for folder in to.parent().ancestors() {
        let files = index.paths(&folder, |path| path.parent() == folder);
        let mut counts = BTreeMap::<String, usize>::new();
        for namespace in files.iter().filter(|path| path.extension() == "cs").filter_map(namespace_of) {
            *counts.entry(namespace).or_default() += 1;
        }
        let commonest = counts.into_iter().max_by_key(|(_, count)| *count).map(|(namespace, _)| namespace);
        let project = files.iter().find(|path| path.extension() == "csproj").map(|path| path.stem().to_owned());
        let start = if folder == from.parent() { Some(old_namespace.to_owned()) } else { commonest.or(project) };
        if let Some(start) = start {
            let below = to.parent().below(&folder).unwrap_or_default();
            let names = [start.as_str()].into_iter().chain(below.as_str().split('/')).filter(|name| !name.is_empty());
            return names.collect::<Vec<_>>().join(".").replace(|c| !is_word_char(c) && c != '.', "_");
        }
    }
    old_namespace.to_owned()
}

/// Returns the edit that adds `@using` to a Razor file. `@page` has to stay its first line.
fn razor_using(text: &str, namespace: &str) -> Replacement {
    let start = if text.starts_with("@page") { text.find('\n').map_or(0, |end| end + 1) } else { 0 };
    Replacement::insertion(start as u32, format!("@using {namespace}\n"))
}
