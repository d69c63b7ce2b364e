//! This file writes the types that a server shows for variables as annotations that the file can have.

use std::collections::HashMap;

use symbridge_cache::syntax::{Node, NodeExt};
use symbridge_cache::text::Span;
use symbridge_cache::text::words::{find_whole, is_word_char, word_spans};
use symbridge_edit::Parsed;
use symbridge_edit::imports::{self, Imported, ImportedName, Placed};

/// What the server shows for the name at each offset.
pub(super) type Hovers = HashMap<u32, String>;

#[rustfmt::skip]
const BUILT_IN: &[&str] = &[
    "BaseException", "Exception", "None", "bool", "bytearray", "bytes", "complex", "dict", "float", "frozenset", "int",
    "list", "memoryview", "object", "range", "set", "slice", "str", "tuple", "type",
];
#[rustfmt::skip]
const IN_TYPING: &[&str] = &[
    "Any", "AsyncGenerator", "AsyncIterable", "AsyncIterator", "Awaitable", "Generator", "Iterable", "Iterator",
    "Mapping", "MutableMapping", "Sequence",
];

/// A variable that goes into the new function or comes out of it.
pub(super) struct Variable {
    pub(super) name: String,
    /// The place at which its type is wanted.
    offset: u32,
    /// If it is an annotated parameter, the offset of its name there, and its annotation.
    declaration: Option<(u32, Span)>,
}

impl Variable {
    /// `parameters` are those of the function around `name`.
    pub(super) fn at(file: &Parsed, name: Node<'_>, parameters: &[Node<'_>]) -> Self {
        let is_its =
            |parameter: &&Node<'_>| parameter.named_child(0).is_some_and(|it| file.text(it) == file.text(name));
        let parameter = parameters.iter().find(is_its);
        let declaration = parameter.and_then(|it| Some((it.span().start, it.field("type")?.span())));
        Self { name: file.text(name).to_owned(), offset: name.span().start, declaration }
    }

    pub(super) fn places_to_ask(&self) -> impl Iterator<Item = u32> {
        std::iter::once(self.offset).chain(self.declaration.map(|(offset, _)| offset))
    }
}

pub(super) struct Annotator<'a> {
    file: &'a Parsed,
    hovers: &'a Hovers,
    present: Vec<Placed>,
    /// Where the annotations will stand. What is declared further down does not exist yet when they are worked out.
    position: u32,
    needed: Vec<ImportedName>,
}

impl<'a> Annotator<'a> {
    pub(super) fn new(file: &'a Parsed, hovers: &'a Hovers, position: u32) -> Self {
        Self { file, hovers, present: imports::all(file), position, needed: Vec::new() }
    }

    /// Returns the imports that the annotations so far need.
    pub(super) fn into_imports(self) -> Vec<ImportedName> {
        self.needed
    }

    /// Returns the type of a value that is made of `variables`, as `return a, b` makes it.
    pub(super) fn of(&mut self, variables: &[&Variable]) -> String {
        let types: Vec<String> = variables.iter().map(|variable| self.type_of(variable)).collect();
        let annotation = match &types[..] {
            [] => "None".to_owned(),
            [only] => only.clone(),
            _ => format!("tuple[{}]", types.join(", ")),
        };
        if self.needs_quotes(&annotation) { format!("\"{annotation}\"") } else { annotation }
    }

    fn type_of(&mut self, variable: &Variable) -> String {
        let shown_at = |offset: u32| self.hovers.get(&offset).and_then(|hover| shown_type(hover, &variable.name));
        let shown = shown_at(variable.offset);
        let declared = variable.declaration.map(|(_, annotation)| annotation.of(self.file.source()).to_owned());
        // Earlier code may have narrowed a parameter, as `if size is None: return` does, and the lines may rely on that.
        let is_as_declared = variable.declaration.is_some_and(|(offset, _)| shown_at(offset) == shown);
        let inferred = if is_as_declared { None } else { shown.and_then(|shown| self.spelled(&shown)) };
        inferred.or(declared).or_else(|| self.name_for("Any")).unwrap_or_default()
    }

    /// Returns the type `shown` with the names that this file has for its parts, unless it lacks one.
    fn spelled(&mut self, shown: &str) -> Option<String> {
        if !shown.chars().all(|c| is_word_char(c) || "[], |.@".contains(c)) {
            return None;
        }
        let needed_before = self.needed.len();
        let mut spelled = String::new();
        let mut end = 0;
        for word in word_spans(shown) {
            let between = &shown[end..word.start as usize];
            end = word.end as usize;
            // `T@first` is the type variable `T` of the function `first`.
            if between == "@" {
                continue;
            }
            let Some(name) = self.name_for(word.of(shown)) else {
                self.needed.truncate(needed_before);
                return None;
            };
            spelled += between;
            spelled += &name;
        }
        Some(spelled + &shown[end..])
    }

    fn name_for(&mut self, word: &str) -> Option<String> {
        let word = if word == "Unknown" { "Any" } else { word };
        if BUILT_IN.contains(&word) || self.declaration_of(word).is_some() || self.import_of(word).is_some() {
            return Some(word.to_owned());
        }
        for placed in self.present.iter().filter(|it| it.is_top_level && it.name.what == Imported::Module) {
            let module = placed.name.alias.as_ref().unwrap_or(&placed.name.module);
            let qualified = format!("{module}.{word}");
            let is_of_typing = placed.name.module == "typing" && IN_TYPING.contains(&word);
            if is_of_typing || find_whole(self.file.source(), &qualified, &[]).next().is_some() {
                return Some(qualified);
            }
        }
        if !IN_TYPING.contains(&word) {
            return None;
        }
        self.needed.push(ImportedName::named("typing", word));
        Some(word.to_owned())
    }

    /// Whether Python could fail to work out `annotation` when it defines the function.
    fn needs_quotes(&self, annotation: &str) -> bool {
        let is_deferred = self.present.iter().any(|it| it.name.module == "__future__" && it.name.takes("annotations"));
        if is_deferred || annotation.contains(['"', '\'']) {
            return false;
        }
        let is_missing = |word: &str| {
            self.declaration_of(word).is_some_and(|extent| extent.end > self.position)
                || self.import_of(word).is_some_and(|placed| !placed.is_top_level)
        };
        // Versions before 3.10 have no `|` for types.
        let has_new_union = annotation.contains('|') && !self.file.source().contains(" | None");
        has_new_union || word_spans(annotation).any(|word| is_missing(word.of(annotation)))
    }

    fn declaration_of(&self, name: &str) -> Option<Span> {
        let outline = &self.file.document.outline;
        outline.children(None).map(|id| &outline.symbols[id]).find(|it| &*it.name == name).map(|it| it.extent)
    }

    fn import_of(&self, name: &str) -> Option<&Placed> {
        self.present.iter().find(|placed| placed.name.local_name(self.file.refactorer) == Some(name))
    }
}

/// Reads the type from a hover such as `(variable) size: int`. Some servers show the type alone.
fn shown_type(hover: &str, name: &str) -> Option<String> {
    let line = hover.lines().find(|line| !line.starts_with("```") && !line.trim().is_empty())?;
    let shown = line.split_once(&format!(" {name}: ")).map_or(line, |(_, shown)| shown);
    Some(without_literals(shown.trim()))
}

/// Turns `Literal['a', 'b']` into `str`, since a variable that has had one value so far is meant to take others.
fn without_literals(shown: &str) -> String {
    let shown = shown.replace("LiteralString", "str");
    let Some((before, rest)) = shown.split_once("Literal[") else { return shown };
    let Some((values, after)) = rest.split_once(']') else { return shown };
    let plain = match values {
        _ if values.starts_with(['\'', '"']) => "str",
        _ if values.starts_with("b'") || values.starts_with("b\"") => "bytes",
        _ if values.starts_with("True") || values.starts_with("False") => "bool",
        _ if values.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => "int",
        // These are members of an enum.
        _ => values.split('.').next().unwrap_or_default(),
    };
    format!("{before}{plain}{}", without_literals(after))
}
