//! What one C# file says that wiring can rest on. It depends on the file's text alone.

mod forms;
mod parameters;
mod walk;

use std::sync::{Arc, LazyLock};

use regex::Regex;
use rustc_hash::FxHashMap;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Outline, Skip, SymbolId, tree};
use symbridge_cache::text::{ContentHash, RelPath};

use super::expression::{Arguments, Expr, Parameter};

/// What an outline does not tell. A file with none of it is not parsed again.
static WIRES: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let calls = r"\.\s*(?:(?:Try)?Add(?:Keyed|Scoped|Singleton|Transient|Hosted|Options|Open|\w*<)|Decorate|GetConnectionString|GetValue<|Bind|Map\w*\s*[(<]|Send\w*\s*[(<]|Publish\w*\s*[(<]|CreateStream|Entity<|Get\w*Services?[(<]|Get\w*Section|Configure<|Use(?:Middleware|Startup)|Services\b|Register\w*<)";
    let names = r"Controller|IServiceCollection|ServiceDescriptor|RouteBuilder|RouteGroupBuilder|WebApplication|UseEndpoints|\[(?:\w+\.)*(?:Http|Route|Inject)|From\w*Services";
    Regex::new(&format!("(?-u){calls}|{names}")).ok()
});
const CONSTANTS: [&str; 2] = ["const string", "readonly string"];

pub(super) struct Facts {
    pub(super) hash: ContentHash,
    pub(super) path: RelPath,
    pub(super) outline: Arc<Outline>,
    /// By symbol, the line of its name.
    pub(super) lines: Vec<u32>,
    pub(super) usings: Vec<Using>,
    pub(super) parameters: FxHashMap<SymbolId, Vec<Parameter>>,
    pub(super) code: Code,
}

#[derive(Default)]
pub(super) struct Code {
    pub(super) calls: Vec<CallSite>,
    /// In file order.
    pub(super) attributes: Vec<Attribute>,
    /// What a field that never changes holds, or a method returns, by where its name begins.
    pub(super) values: FxHashMap<u32, Expr>,
    /// The lines at which wiring may be written that could not be read.
    pub(super) unread: Vec<u32>,
}

pub(super) struct CallSite {
    pub(super) call: Expr,
    pub(super) offset: u32,
    pub(super) line: u32,
    /// It stands in an `if`, a `switch` or an `#if`.
    pub(super) is_conditional: bool,
}

pub(super) struct Attribute {
    /// Without its qualifier and the suffix `Attribute`.
    pub(super) name: String,
    pub(super) arguments: Arguments,
    pub(super) offset: u32,
    pub(super) line: u32,
}

#[derive(Clone)]
pub(super) struct Using {
    pub(super) target: String,
    pub(super) alias: Option<String>,
    pub(super) is_global: bool,
}

impl Facts {
    pub(super) fn of(document: &Document) -> Result<Self, Skip> {
        let (text, outline, lines) = (document.source.text(), &document.outline, document.source.lines());
        outline.skip.map_or(Ok(()), Err)?;
        let has_wiring = may_wire(text);
        let mut code = Code::default();
        if has_wiring || CONSTANTS.iter().any(|it| text.contains(it)) {
            code = walk::read(&tree(document.grammar, text)?, text);
            code.unread.extend(outline.damage.first().filter(|_| has_wiring).map(|it| lines.line_of(it.start) + 1));
        }
        let takes_services =
            |kind: Kind| matches!(kind, Kind::Class | Kind::Constructor) || has_wiring && kind.is_callable();
        let symbols = outline.symbols.iter().enumerate().filter(|(_, symbol)| takes_services(symbol.kind));
        Ok(Self {
            hash: document.source.hash(),
            path: document.path.clone(),
            outline: outline.clone(),
            lines: outline.symbols.iter().map(|symbol| lines.line_of(symbol.name_span.start) + 1).collect(),
            usings: outline.imports.iter().filter_map(|import| using(import.span.of(text))).collect(),
            parameters: symbols
                .filter_map(|(id, it)| Some((id, parameters::of_symbol(it, &document.source)?)))
                .collect(),
            code,
        })
    }
}

fn may_wire(text: &str) -> bool {
    WIRES.as_ref().is_none_or(|it| it.is_match(text))
}

fn using(directive: &str) -> Option<Using> {
    let (before, rest) = directive.trim().trim_end_matches(';').split_once("using")?;
    let rest = rest.trim_start().trim_start_matches("static ");
    let (alias, target) = rest.split_once('=').map_or((None, rest), |(alias, target)| (Some(alias), target));
    Some(Using {
        target: target.trim().trim_start_matches("global::").to_owned(),
        alias: alias.map(|it| it.trim().to_owned()),
        is_global: before.contains("global"),
    })
}
