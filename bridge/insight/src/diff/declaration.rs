//! Holds one declaration of one version of a file, with what a comparison asks about it.

use std::collections::HashMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_cache::index::Document;
use symbridge_cache::languages::ReviewRules;
use symbridge_cache::languages::rules::NameScope;
use symbridge_cache::syntax::{Kind, Outline, Symbol, SymbolId, Visibility};
use symbridge_cache::text::RelPath;
use symbridge_navigate::name_path::Printer;

use super::file_diff::unnumbered_path;
use crate::public_api::PublicApi;

/// One declaration in one version of a file.
#[derive(Clone)]
pub struct Declaration {
    pub document: Document,
    pub id: SymbolId,
    /// The digest of its own tokens.
    pub(super) digest: u64,
    pub(super) tables: Arc<FileTables>,
}

/// What is worked out once for all the declarations of one text.
pub(super) struct FileTables {
    pub(super) public_api: PublicApi,
    /// The counts for each declaration that has members.
    pub(super) member_counts: FxHashMap<SymbolId, MemberCounts>,
    printer: Printer,
}

/// How many of a declaration's members are constructors, and how many are not public.
#[derive(Clone, Copy, Default)]
pub(super) struct MemberCounts {
    pub(super) constructors: usize,
    pub(super) not_public: usize,
}

/// Makes the [`Declaration`]s of one text, which share their tables.
pub(super) struct Declarations<'a> {
    document: &'a Document,
    digests: &'a HashMap<SymbolId, u64>,
    tables: Arc<FileTables>,
}

impl<'a> Declarations<'a> {
    pub(super) fn of(document: &'a Document, digests: &'a HashMap<SymbolId, u64>) -> Self {
        let tables = FileTables {
            public_api: PublicApi::of(&document.outline),
            member_counts: count_members(&document.outline),
            printer: Printer::new(document),
        };
        Self { document, digests, tables: Arc::new(tables) }
    }

    /// It is `None` for a symbol that is not compared by itself and so has no digest, such as a function's local.
    pub(super) fn get(&self, id: SymbolId) -> Option<Declaration> {
        let digest = *self.digests.get(&id)?;
        Some(Declaration { document: self.document.clone(), id, digest, tables: self.tables.clone() })
    }
}

fn count_members(outline: &Outline) -> FxHashMap<SymbolId, MemberCounts> {
    let mut counts_by_owner = FxHashMap::<SymbolId, MemberCounts>::default();
    for (id, symbol) in outline.symbols.iter().enumerate() {
        if let Some(owner) = outline.parent(id) {
            let counts = counts_by_owner.entry(owner).or_default();
            counts.constructors += usize::from(symbol.kind == Kind::Constructor);
            counts.not_public += usize::from(symbol.visibility != Visibility::Public);
        }
    }
    counts_by_owner
}

impl Declaration {
    pub fn symbol(&self) -> &Symbol {
        &self.document.outline.symbols[self.id]
    }

    /// Its name path, as answers show it.
    pub fn title(&self) -> String {
        self.tables.printer.print(self.id)
    }

    /// The text after a function's header, without white space. It is `None` for anything that has no body.
    pub fn body(&self) -> Option<String> {
        let symbol = self.symbol();
        if !symbol.kind.is_callable() {
            return None;
        }
        let after_name = self.document.source.text().get(symbol.name_span.end as usize..symbol.extent.end as usize)?;
        let openers = self.rules().body_openers;
        // The body begins at the first opener outside the parameters. Inside them, `=` only gives a default value.
        let mut depth = 0;
        for (offset, c) in after_name.char_indices() {
            match c {
                '(' => depth += 1,
                ')' => depth -= 1,
                _ if depth == 0 && openers.contains(&c) => {
                    return Some(after_name[offset..].split_whitespace().collect());
                }
                _ => {}
            }
        }
        None
    }

    pub(super) fn rules(&self) -> &'static ReviewRules {
        &self.document.grammar.language().review
    }

    pub(super) fn is_public(&self) -> bool {
        self.tables.public_api.has(self.id)
    }

    /// The declaration that it is a member of.
    pub(super) fn owner(&self) -> Option<&Symbol> {
        let outline = &self.document.outline;
        outline.parent(self.id).map(|owner| &outline.symbols[owner])
    }

    /// Whether code elsewhere names `other` just as it names this.
    pub(super) fn is_named_like(&self, other: &Self) -> bool {
        self.name_scope() == other.name_scope()
            && unnumbered_path(&self.document, self.id) == unnumbered_path(&other.document, other.id)
    }

    /// The file or folder that other code has to name in order to use it.
    fn name_scope(&self) -> RelPath {
        match self.rules().move_scope {
            NameScope::Project => RelPath::root(),
            NameScope::Folder => self.document.path.parent(),
            NameScope::File => self.document.path.clone(),
        }
    }

    /// Its name path without namespaces, such as `/Cart/Add`.
    pub(super) fn path_in_namespace(&self) -> String {
        let outline = &self.document.outline;
        let mut path = String::new();
        for id in outline.path(self.id) {
            let symbol = &outline.symbols[id];
            if !symbol.kind.is_namespace() {
                path.push('/');
                path.push_str(&symbol.name);
            }
        }
        path
    }
}
