//! Works out what a file's imports mean for the names in it and in other files.
//!
//! Imports do four things for the graph. They limit which names of other files this file can mean, they give aliases,
//! they let a type's members be used without a receiver, and in a scripting language they load other files.

use rustc_hash::FxHashSet;
use symbridge_cache::index::Document;
use symbridge_cache::languages::LinkingRules;
use symbridge_cache::languages::rules::linking::MemberImports;
use symbridge_cache::syntax::{Alias, Import};
use symbridge_cache::text::words::{Word, word_spans, words};
use symbridge_cache::text::{RelPath, any_holds};

use super::mentions::{Mention, MentionKind};
use super::module_names::default_export;

/// The effects of all of one file's imports.
#[derive(Default)]
pub(super) struct Imports {
    /// Every word of the import statements that is not in a string or a comment.
    pub(super) words: FxHashSet<Word>,
    /// The file may use names of other files that are not among `words`, as after `from shop import *`.
    pub(super) sees_all: bool,
    /// Each pair is a new name, and a name that it stands for: `(Basket, Cart)` for `import Cart as Basket`.
    pub(super) aliases: Vec<(Word, Word)>,
    /// The types whose members can be used without a receiver. `using static Math` "opens" `Math`, so that `Abs(x)`
    /// can mean `Math.Abs(x)`.
    pub(super) opened_types: Vec<Word>,
    /// The words that may name a file to load, each with the offset of its import. Only a language in which an import
    /// runs the imported file has any: in Python, `from shop import cart` may load `shop/__init__.py` and `cart.py`.
    pub(super) modules: Vec<(Mention, u32)>,
}

impl Imports {
    pub(super) fn of(document: &Document, rules: &LinkingRules) -> Self {
        // Markup such as a Razor page also gets imports from other files, such as `_Imports.razor`, so its own imports
        // rule nothing out. Their words are not lost, since every word of markup counts as a mention.
        let is_markup = !document.grammar.can_parse();
        // A file without import statements may get its names in another way, as JavaScript does with `require` or
        // from the globals of a web page. The graph must not miss a use, so it rules no name out there.
        let has_no_imports = document.outline.imports.is_empty();
        if is_markup || has_no_imports {
            return Self { sees_all: true, ..Self::default() };
        }

        let mut imports = Self::default();
        for import in &document.outline.imports {
            // `export * from './cart'` passes names on, and brings none into this file.
            imports.sees_all |= import.is_wildcard && !import.is_export;
            imports.read_statement(document, rules, import);
            for alias in &import.aliases {
                imports.add_alias(document, rules, import, alias);
            }
        }
        imports
    }

    /// Adds each word of `import` to `words`, and also to `modules` or `opened_types` if it may name a file or a type.
    fn read_statement(&mut self, document: &Document, rules: &LinkingRules, import: &Import) {
        let statement = import.span.of(document.source.text());
        for span in word_spans(statement) {
            let is_in_comment_or_string = any_holds(&document.outline.prose, import.span.start + span.start);
            if is_in_comment_or_string {
                continue;
            }
            let word = Word::of(span.of(statement));
            self.words.insert(word);
            if rules.is_script {
                self.modules.push((Mention::plain(word, MentionKind::Module), import.span.start));
            } else if may_open_type(rules, import, &statement[span.end as usize..]) {
                self.opened_types.push(word);
            }
        }
    }

    /// Records the names that `alias` stands for.
    fn add_alias(&mut self, document: &Document, rules: &LinkingRules, import: &Import, alias: &Alias) {
        let text = document.source.text();
        let name = Word::of(&alias.name);
        if rules.has_default_exports && &*alias.original == Alias::DEFAULT_EXPORT {
            // After `import Basket from './cart'`, `Basket` stands for the default export of that file.
            let original = default_export(&RelPath::parse(&import.target), document.grammar.language());
            self.aliases.push((name, original));
        }

        let after_name = text.get(alias.name_span.end as usize..).unwrap_or_default();
        if after_name.trim_start().starts_with('=') {
            // Imports are not scanned for mentions, so after `using Orders = List<Order>` a use of `Orders` has to
            // count as one of `Order` too.
            self.aliases.extend(words(&import.target).map(|word| (name, Word::of(word))));
        } else if alias.original_span.is_some() {
            // After `from shop import Cart as Basket`, `Basket` stands for `Cart`.
            self.aliases.push((name, Word::of(&alias.original)));
        }
    }
}

/// Whether a word of `import` may be a type whose members it imports. `after_word` is the rest of the statement.
fn may_open_type(rules: &LinkingRules, import: &Import, after_word: &str) -> bool {
    match rules.member_imports {
        // The path goes on after the type, as it does after `Colour` in `use Colour::Red`.
        MemberImports::AnyPath => after_word.starts_with(['.', ':']),
        MemberImports::Static => import.is_static,
    }
}
