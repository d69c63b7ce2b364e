//! This file turns the locations that a server gives into places in the project's outlines.

use symbridge_cache::index::{Document, Index};
use symbridge_cache::syntax::{Outline, Symbol};
use symbridge_cache::text::any_holds;
use symbridge_cache::text::words::is_word_char;
use symbridge_servers::{Launch, Location, Target as LocationTarget};

use crate::occurrences::Site;

/// The definitions that a name is bound to. There are none if the server cannot resolve the name.
pub type Binding = Vec<Definition>;

/// Where something is declared.
#[derive(Clone, Debug)]
pub enum Definition {
    /// It is in the project, and is a symbol of an outline or a local.
    Project(Site),
    /// It is in a library, or in generated code.
    External(Location),
    /// The word is no name at all, but markup or the like.
    NotCode,
}

impl Definition {
    /// The place of its name, if it is a symbol of one of the project's outlines.
    pub(crate) fn declaration(&self) -> Option<&Site> {
        match self {
            Self::Project(site) if site.is_declaration => Some(site),
            _ => None,
        }
    }
}

/// Returns the name that answers give to a file or URI outside the project.
pub fn external_path(index: &Index, target: &LocationTarget) -> String {
    match target {
        LocationTarget::File(path) if path.is_outside() => path.under(index.root()).display().to_string(),
        LocationTarget::File(path) => path.to_string(),
        LocationTarget::Virtual(uri) => {
            let without_query = uri.split('?').next().unwrap_or_default();
            // `%24` is an escaped `$`. Such a URI is for text that the server has made from an assembly's metadata.
            without_query.replace("file:///%24metadata%24", "metadata:")
        }
    }
}

/// Turns a server's locations into definitions. Its methods block.
pub(crate) struct DefinitionReader<'a> {
    index: &'a Index,
    launch: &'a Launch,
    /// The document of the last location in the project, which the next one is often in too.
    last_document: Option<Document>,
}

impl<'a> DefinitionReader<'a> {
    pub(crate) fn new(index: &'a Index, launch: &'a Launch) -> Self {
        Self { index, launch, last_document: None }
    }

    /// Makes a reader that has `document` at hand already.
    pub(super) fn starting_in(document: Document, index: &'a Index, launch: &'a Launch) -> Self {
        Self { index, launch, last_document: Some(document) }
    }

    /// Reads the `locations` that the server gave for the name at `offset` in `asked`.
    pub(super) fn binding(&mut self, asked: &Document, offset: u32, locations: &[Location]) -> Binding {
        let name = word_at(asked, offset);
        let mut binding = Vec::new();
        for location in locations {
            if let Some(definition) = self.definition(location).or_else(|| self.whole_module(asked, location))
                && !self.is_stale(&definition, name)
            {
                binding.push(definition);
            }
        }
        binding
    }

    /// Reads a location at the very start of another file. That stands for the file as a module, but
    /// [`Self::definition`] refuses it if an import begins there. That method must just have been called for
    /// `location`, since it leaves the file's text in `last_document`.
    fn whole_module(&self, asked: &Document, location: &Location) -> Option<Definition> {
        let document = self.last_document.as_ref().filter(|document| document.path != asked.path)?;
        let is_in_document = matches!(&location.target, LocationTarget::File(path) if *path == document.path);
        if !is_in_document || offset_of(self.launch, document, location)? != 0 {
            return None;
        }
        Some(Definition::Project(Site::at(document, 0)))
    }

    /// Whether `definition` is for an older version of the text, and so rules nothing out. It must be the one that was
    /// read last, since its text is taken from `last_document`.
    fn is_stale(&self, definition: &Definition, name: &str) -> bool {
        self.last_document.as_ref().is_some_and(|document| is_misplaced(definition, document, name))
    }

    /// Reads one location. Returns `None` if it is no real definition: a server that cannot follow an import points at
    /// that import, and one that lags behind may point into a file that has been deleted.
    pub(crate) fn definition(&mut self, location: &Location) -> Option<Definition> {
        let path = match &location.target {
            LocationTarget::File(path) if self.index.contains(path) => path,
            LocationTarget::File(path) if self.index.was_deleted(path) => return None,
            _ => return Some(Definition::External(location.clone())),
        };
        let document = match self.last_document.take() {
            Some(last) if last.path == *path => last,
            _ => self.index.read(path).ok()?,
        };
        let document = self.last_document.insert(document);

        definition_at(document, offset_of(self.launch, document, location)?)
    }
}

/// The definition that a server has `reported` at an offset in `document`. It is `None` for an import.
pub(super) fn definition_at(document: &Document, reported: u32) -> Option<Definition> {
    let offset = name_offset(&document.outline, reported);
    if any_holds(&document.outline.imports, offset) {
        return None;
    }
    Some(Definition::Project(Site::at(document, offset)))
}

/// Whether `definition`, which is in `document`, cannot be that of `name`. A true definition declares a symbol, or is a
/// local called `name`, or is a whole module and so at offset 0.
pub(super) fn is_misplaced(definition: &Definition, document: &Document, name: &str) -> bool {
    let Definition::Project(site) = definition else { return false };
    !site.is_declaration && site.offset != 0 && word_at(document, site.offset) != name
}

/// The offset at which `location` begins in `document`, or `None` if the text has no such position.
pub(crate) fn offset_of(launch: &Launch, document: &Document, location: &Location) -> Option<u32> {
    let span = launch.spans(&document.source, [location]).pop().flatten()?;
    Some(span.start)
}

/// Servers point at a symbol's name, or at the start of its declaration or doc comment. This moves on to the name.
fn name_offset(outline: &Outline, offset: u32) -> u32 {
    if outline.declared_at(offset).is_some() {
        return offset;
    }
    match outline.symbols.iter().rfind(|symbol| !symbol.is_transparent && begins_at(symbol, offset)) {
        Some(symbol) => symbol.name_span.start,
        None => offset,
    }
}

fn begins_at(symbol: &Symbol, offset: u32) -> bool {
    symbol.extent.start == offset || symbol.doc.is_some_and(|doc| doc.start == offset)
}

/// The word that begins at `offset`. Quotes, and sigils such as `$` and `@`, are not part of it.
pub(super) fn word_at(document: &Document, offset: u32) -> &str {
    let rest = document.source.text().get(offset as usize..).unwrap_or_default();
    let rest = rest.trim_start_matches(['$', '@', '#', '"', '\'']);
    rest.split(|c| !is_word_char(c)).next().unwrap_or_default()
}
