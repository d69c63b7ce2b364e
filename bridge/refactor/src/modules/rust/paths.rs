//! This file rewrites the paths such as `crate::cart::Total` and `super::tax` that lead to or from Rust code that moves.
//!
//! Paths are read from the text and not from the syntax tree, since that has no paths inside macros.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use symbridge_base::error::Result;
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::syntax::{Kind, Node, NodeExt};
use symbridge_cache::text::{RelPath, Replacement, Span, any_holds};
use symbridge_edit::imports::{self, Imported, Placed};
use symbridge_edit::{Draft, Parsed};

use super::tree::ItemPath;

static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+(?:::\w+)*").expect("the pattern is valid"));

/// A module or an item that gets another path.
pub(super) struct Relocation {
    pub(super) old: ItemPath,
    pub(super) new: ItemPath,
    /// Whether it is the module of a file.
    pub(super) is_module: bool,
    /// What other crates call the crate that it is in.
    pub(super) library_name: Option<String>,
}

/// One file, with what is needed to tell where its paths lead.
pub(super) struct Scope<'a> {
    pub(super) file: &'a Parsed,
    relocation: &'a Relocation,
    module: ItemPath,
    imports: Vec<Placed>,
    /// The items of this file that move to another module, if any do.
    moved_pieces: &'a [Span],
    /// The modules that the crate's files are, by which a name from a `use a::*` is known to be one.
    modules: &'a BTreeSet<Vec<String>>,
}

/// A path as it is written, which in a `use` may continue the one before the braces around it.
struct Written<'a> {
    span: Span,
    names: Vec<&'a str>,
    /// The names before the braces.
    outer: Vec<&'a str>,
    /// The part of the `use` that it begins.
    item: Option<Node<'a>>,
}

/// What becomes of one path.
enum Rewrite {
    InPlace(Replacement),
    /// The `item` cannot stay within its braces, and becomes the statement `use text;`.
    Apart {
        item: Span,
        text: String,
    },
}

impl Relocation {
    fn after(&self, path: &ItemPath) -> ItemPath {
        if !self.old.holds(path) {
            return path.clone();
        }
        let rest = &path.names[self.old.names.len()..];
        ItemPath { root: self.new.root.clone(), names: [&self.new.names, rest].concat() }
    }

    /// Rewrites the paths of the file at `path`. `moved_pieces` are those of its items that move.
    pub(super) fn rewrite(
        &self,
        draft: &mut Draft,
        path: &RelPath,
        moved_pieces: &[Span],
        modules: &BTreeSet<Vec<String>>,
    ) -> Result<()> {
        let file = Parsed::of(draft.document(path)?)?;
        let scope = Scope::new(draft, &file, self, moved_pieces, modules);
        let mut edits = Vec::new();
        let mut apart = Vec::new();
        for written in scope.written_paths() {
            // What is inside a part that goes elsewhere goes with it as it is.
            if apart.iter().any(|(item, _): &(Span, String)| item.covers(written.span)) {
                continue;
            }
            match scope.rewrite(&written) {
                Some(Rewrite::InPlace(edit)) => edits.push(edit),
                Some(Rewrite::Apart { item, text }) => apart.push((item, text)),
                None => {}
            }
        }

        for (item, text) in apart {
            let Some(placed) = scope.imports.iter().find(|placed| item.covers(placed.item)) else { continue };
            let keyword = placed.statement.of(file.source()).find("use ").unwrap_or_default();
            let statement = format!("{}use {text};", &placed.statement.of(file.source())[..keyword]);
            let removal = imports::removal(&file, item, placed.statement)?;
            if removal.span.covers(placed.statement) {
                edits.push(Replacement::new(placed.statement, statement));
            } else {
                edits.extend([removal, imports::statement_below(&file, placed.statement, &statement)]);
            }
        }
        draft.replace(path, &edits)
    }
}

impl<'a> Scope<'a> {
    pub(super) fn new(
        draft: &Draft,
        file: &'a Parsed,
        relocation: &'a Relocation,
        moved_pieces: &'a [Span],
        modules: &'a BTreeSet<Vec<String>>,
    ) -> Self {
        let module = ItemPath::of_file(draft, &file.document.path);
        Self { file, relocation, module, imports: imports::all(file), moved_pieces, modules }
    }

    fn written_paths(&self) -> Vec<Written<'a>> {
        let text = self.file.source();
        let mut paths = Vec::new();
        for found in PATH.find_iter(text) {
            let span = Span::new(found.start(), found.end());
            let before = &text[..found.start()];
            let is_continued = before.ends_with("::") || (before.ends_with('.') && !before.ends_with(".."));
            if is_continued || any_holds(&self.file.document.outline.prose, span.start) {
                continue;
            }
            let names: Vec<&str> = found.as_str().split("::").collect();
            match self.use_item(span) {
                Some(item) => {
                    paths.push(Written { span, names, outer: self.names_before_braces(item), item: Some(item) })
                }
                None if names.len() > 1 => paths.push(Written { span, names, outer: Vec::new(), item: None }),
                None => {}
            }
        }
        paths
    }

    /// Returns the part of a `use` that begins with the path at `span`.
    fn use_item(&self, span: Span) -> Option<Node<'a>> {
        self.file.document.outline.import_at(span.start)?;
        let mut same_start =
            std::iter::successors(self.file.node_at(span), Node::parent).take_while(|it| it.span().start == span.start);
        same_start
            .find(|&node| node.parent().is_some_and(|it| it.kind() == "use_list" || it.field("argument") == Some(node)))
    }

    fn names_before_braces(&self, item: Node<'a>) -> Vec<&'a str> {
        let mut names = Vec::new();
        for outer in std::iter::successors(item.parent(), Node::parent).filter(|node| node.kind() == "scoped_use_list")
        {
            names.splice(0..0, outer.field("path").into_iter().flat_map(|path| self.file.text(path).split("::")));
        }
        names
    }

    /// Returns the module that the code at `offset` is in, counting the inline ones such as `mod tests { }`.
    pub(super) fn module_at(&self, offset: u32) -> ItemPath {
        let mut module = self.module.clone();
        for symbol in &self.file.document.outline.symbols {
            if symbol.kind == Kind::Module && symbol.name_span.end < offset && offset < symbol.extent.end {
                module = module.child(&symbol.name);
            }
        }
        module
    }

    /// Returns where `names` lead from the code at `offset`, if that is in the project.
    pub(super) fn resolve(&self, names: &[&str], offset: u32) -> Option<ItemPath> {
        let module = self.module_at(offset);
        let first = *names.first()?;
        let (mut path, rest) = match first {
            "crate" => (ItemPath { names: Vec::new(), ..module }, &names[1..]),
            "self" | "super" => (module, names),
            _ if self.relocation.library_name.as_deref() == Some(first) => {
                (ItemPath { names: Vec::new(), ..self.relocation.old.clone() }, &names[1..])
            }
            _ => (self.resolve_first(first, &module, offset)?, &names[1..]),
        };
        for &name in rest {
            path = match name {
                "self" => path,
                "super" => path.parent()?,
                _ => path.child(name),
            };
        }
        Some(path)
    }

    /// Returns the module or type that the word `first` means: a submodule, an import, or a module from a `use a::*`.
    fn resolve_first(&self, first: &str, module: &ItemPath, offset: u32) -> Option<ItemPath> {
        let is_module = |path: &ItemPath| path.root == self.relocation.old.root && self.modules.contains(&path.names);
        if is_module(&module.child(first)) {
            return Some(module.child(first));
        }
        // An import is resolved by those that come before it, so that this ends.
        let is_in_import = self.file.document.outline.import_at(offset).is_some();
        for placed in self.imports.iter().filter(|placed| !is_in_import || placed.statement.end <= offset) {
            let is_wildcard = placed.name.what == Imported::Wildcard;
            if !is_wildcard && placed.name.local_name(Refactorer::Rust) != Some(first) {
                continue;
            }
            let mut names: Vec<&str> = placed.name.module.split("::").filter(|name| !name.is_empty()).collect();
            names.push(if let Imported::Name(name) = &placed.name.what { name } else { first });
            let path = self.resolve(&names, placed.statement.start);
            if !is_wildcard || path.as_ref().is_some_and(is_module) {
                return path;
            }
        }
        None
    }

    fn rewrite(&self, written: &Written<'a>) -> Option<Rewrite> {
        let offset = written.span.start;
        let all_names = [&written.outer[..], &written.names[..]].concat();
        let old = self.resolve(&all_names, offset)?;
        // Outside a `use` and a `pub(in …)`, no path ends with a module. This one means a function of the same name.
        let is_visibility = self.file.source()[..offset as usize].ends_with("(in ");
        if self.relocation.is_module && old == self.relocation.old && written.item.is_none() && !is_visibility {
            return None;
        }
        let new = self.relocation.after(&old);
        let in_place = |text: String| {
            let is_same = text == written.span.of(self.file.source());
            if is_same { None } else { Some(Rewrite::InPlace(Replacement::new(written.span, text))) }
        };

        if !written.outer.is_empty() {
            // The path before the braces is rewritten by itself.
            let base = self.relocation.after(&self.resolve(&written.outer, offset)?);
            if new == base {
                return None;
            }
            if base.holds(&new) {
                return in_place(new.names[base.names.len()..].join("::"));
            }
            let item = written.item?.span();
            let rest = Span { start: written.span.end, end: item.end }.of(self.file.source());
            return Some(Rewrite::Apart {
                item,
                text: format!("{}{rest}", new.written_from(self.start_word(all_names[0]))),
            });
        }

        in_place(self.whole_path_after(written, &new)?)
    }

    /// Returns the text that leads to `new` from where `written` will stand. It begins as `written` does, if it can.
    fn whole_path_after(&self, written: &Written<'a>, new: &ItemPath) -> Option<String> {
        let offset = written.span.start;
        let first = written.names[0];
        let is_relative = matches!(first, "self" | "super");
        let old_module = self.module_at(offset);
        let is_in_moved_piece = self.moved_pieces.iter().any(|piece| piece.holds(offset));
        let new_module =
            if is_in_moved_piece { self.relocation.new.parent()? } else { self.relocation.after(&old_module) };
        let leading = written.names.iter().take_while(|name| matches!(**name, "self" | "super")).count().max(1);
        let start = self.resolve(&written.names[..leading], offset)?;
        let is_submodule = !is_relative && first != "crate" && start == old_module.child(first);

        // This is where the first words lead afterwards. An import follows the move, and so does what it names.
        let start_after = if is_relative {
            let supers = written.names[..leading].iter().filter(|name| **name == "super").count();
            std::iter::successors(Some(new_module), ItemPath::parent).nth(supers)
        } else if is_submodule {
            Some(self.relocation.after(&start)).filter(|submodule| submodule.parent() == Some(new_module))
        } else {
            Some(self.relocation.after(&start))
        };
        // If the first word is the very name that changes, the new name stands for the same from here.
        let is_renamed = start == self.relocation.old && first == start.name() && !is_relative;
        let (start_words, start_after) = match start_after {
            Some(_) if is_renamed => (self.relocation.new.name().to_owned(), Some(self.relocation.new.clone())),
            other => (written.names[..leading].join("::"), other),
        };

        Some(match start_after {
            // A path that would go up and then down a long way reads better from the top.
            Some(start)
                if start.holds(new)
                    && !(is_relative && new.names.len() > start.names.len() + written.names.len() - leading) =>
            {
                ItemPath { names: new.names[start.names.len()..].to_vec(), ..start }.written_from(&start_words)
            }
            _ => new.written_from(self.start_word(first)),
        })
    }

    /// Returns the word with which a path from the top begins in this file. `first` began the old one.
    pub(super) fn start_word<'w>(&'w self, first: &'w str) -> &'w str {
        match &self.relocation.library_name {
            Some(library) if library == first || self.module.root != self.relocation.new.root => library,
            _ => "crate",
        }
    }
}
