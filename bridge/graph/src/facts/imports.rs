//! Works out what a file's imports mean for the names in it and in other files.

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
    /// Every word of theirs that is not in a string or a comment.
    pub(super) words: FxHashSet<Word>,
    /// The file can use names that it does not import.
    pub(super) sees_all: bool,
    /// Each pair is a new name, and a name that it stands for.
    pub(super) aliases: Vec<(Word, Word)>,
    /// The types whose members can be used without a receiver.
    pub(super) opened_types: Vec<Word>,
    /// In a script, each word may name a file to load. Each comes with the offset of its import.
    pub(super) modules: Vec<(Mention, u32)>,
}

impl Imports {
    pub(super) fn of(document: &Document, rules: &LinkingRules) -> Self {
        // A template also gets imports from other files, and its own are among its mentions.
        if !document.grammar.can_parse() || document.outline.imports.is_empty() {
            return Self { sees_all: true, ..Self::default() };
        }
        let mut imports = Self::default();
        for import in &document.outline.imports {
            imports.sees_all |= import.is_wildcard && !import.is_export;
            imports.add_words(document, rules, import);
            for alias in &import.aliases {
                imports.add_alias(document.source.text(), rules, import, alias);
            }
        }
        imports
    }

    fn add_words(&mut self, document: &Document, rules: &LinkingRules, import: &Import) {
        let statement = import.span.of(document.source.text());
        for span in word_spans(statement) {
            if any_holds(&document.outline.prose, import.span.start + span.start) {
                continue;
            }
            let word = Word::of(span.of(statement));
            self.words.insert(word);
            if rules.is_script {
                self.modules.push((Mention::plain(word, MentionKind::Module), import.span.start));
                continue;
            }
            let opens_type = match rules.member_imports {
                MemberImports::AnyPath => statement[span.end as usize..].starts_with(['.', ':']),
                MemberImports::Static => import.is_static,
            };
            if opens_type {
                self.opened_types.push(word);
            }
        }
    }

    fn add_alias(&mut self, text: &str, rules: &LinkingRules, import: &Import, alias: &Alias) {
        let name = Word::of(&alias.name);
        if rules.has_default_exports && &*alias.original == Alias::DEFAULT_EXPORT {
            self.aliases.push((name, default_export(&RelPath::parse(&import.target))));
        }

        let after_name = text.get(alias.name_span.end as usize..).unwrap_or_default();
        if after_name.trim_start().starts_with('=') {
            // Imports are not scanned for mentions, so after `using Orders = List<Order>` a use of `Orders` has to
            // count as one of `Order` too.
            self.aliases.extend(words(&import.target).map(|word| (name, Word::of(word))));
        } else if alias.original_span.is_some() {
            self.aliases.push((name, Word::of(&alias.original)));
        }
    }
}
