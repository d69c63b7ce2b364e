//! This file gathers all that wiring needs to know of one C# file.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Import, Kind, Outline, Skip, SymbolId, tree};
use symbridge_cache::text::RelPath;

use super::code::Code;
use super::filters::{may_have_constants, may_wire};
use super::parameters::{Parameter, parameters_of_symbol};
use super::walk::read_code;

/// What one C# file says. Its text is not kept.
pub(crate) struct Facts {
    pub(crate) path: RelPath,
    pub(crate) outline: Arc<Outline>,
    /// For each symbol, the line of its name, counted from 1.
    pub(crate) name_lines: Vec<u32>,
    pub(crate) usings: Vec<Using>,
    /// The parameters of the symbols that may be given services.
    pub(crate) parameters: FxHashMap<SymbolId, Vec<Parameter>>,
    pub(crate) code: Code,
}

/// A `using` directive, or a `<Using>` item of a project.
#[derive(Clone)]
pub(crate) struct Using {
    pub(crate) target: String,
    pub(crate) alias: Option<String>,
    pub(crate) is_global: bool,
    pub(crate) is_static: bool,
}

impl Facts {
    pub(crate) fn of(document: &Document) -> Result<Self, Skip> {
        let outline = &document.outline;
        if let Some(skip) = outline.skip {
            return Err(skip);
        }
        let text = document.source.text();
        let line_of = |offset: u32| document.source.lines().line_of(offset) + 1;
        let has_wiring = may_wire(text);

        // Most files have neither wiring nor string constants, and for those the outline is enough.
        let mut code = Code::default();
        if has_wiring || may_have_constants(text) {
            code = read_code(&tree(document.grammar, text)?, text, outline);
        }
        // A syntax error may hide wiring.
        if has_wiring && let Some(damage) = outline.damage.first() {
            code.unread_lines.push(line_of(damage.start));
        }

        let mut parameters = FxHashMap::default();
        for (id, symbol) in outline.symbols.iter().enumerate() {
            // A class has the parameters of its primary constructor.
            let is_constructor = matches!(symbol.kind, Kind::Class | Kind::Constructor);
            // Any class may be created by a container. A method is given services only as a handler, such as an action,
            // so its parameters are read only in a file with wiring.
            let may_take_services = is_constructor || (has_wiring && symbol.kind.is_callable());
            if may_take_services && let Some(own) = parameters_of_symbol(symbol, &document.source) {
                parameters.insert(id, own);
            }
        }

        Ok(Self {
            path: document.path.clone(),
            outline: outline.clone(),
            name_lines: outline.symbols.iter().map(|symbol| line_of(symbol.name_span.start)).collect(),
            usings: outline.imports.iter().filter(|import| !import.target.is_empty()).map(Using::of).collect(),
            parameters,
            code,
        })
    }
}

impl Using {
    fn of(import: &Import) -> Self {
        Self {
            target: import.target.to_string(),
            alias: import.alias().map(str::to_owned),
            is_global: import.is_global,
            is_static: import.is_static,
        }
    }
}
