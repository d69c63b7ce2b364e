//! What one file says, whatever the others hold. It is kept for as long as the file is unchanged.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use symbridge_cache::index::{Document, IndexedFile};
use symbridge_cache::languages::Language;
use symbridge_cache::syntax::{Kind, Outline, Symbol, SymbolId, TOP_LEVEL_NAME};
use symbridge_cache::text::words::{Word, find_whole, is_word_char, word_spans, words};
use symbridge_cache::text::{RelPath, Span, any_holds};
use symbridge_navigate::name_path::Printer;

use crate::mentions;
use crate::mentions::{ANY_COUNT, Mention, MentionKind, module_name};
use crate::units::NodeLayout;

pub struct FileFacts {
    pub file: IndexedFile,
    pub outline: Arc<Outline>,
    pub(crate) printer: Printer,
    pub nodes: Vec<NodeFacts>,
    pub is_generated: bool,
    /// The words of its imports.
    pub imported: FxHashSet<Word>,
    /// It can use names that it does not import.
    pub(crate) sees_all: bool,
    /// A new name, and one that it stands for.
    pub(crate) aliases: Vec<(Word, Word)>,
    /// The types whose members it imports.
    pub(crate) opened: Vec<Word>,
}

#[derive(Default)]
pub struct NodeFacts {
    pub symbol: Option<SymbolId>,
    pub(crate) owner: Option<usize>,
    /// What code calls it.
    pub names: Vec<Word>,
    /// Their names, without a namespace or the ending `Attribute`.
    pub attributes: Vec<Box<str>>,
    /// Each with the first place that has it.
    pub mentions: Vec<(Mention, u32)>,
    pub(crate) arity: (u8, u8),
    /// It is a value, and working that out takes running code.
    pub is_computed: bool,
    pub is_extension_method: bool,
    /// It is a type that declares a constructor with parameters.
    pub is_built_with_arguments: bool,
    /// It looks up members of its own object by a name that it works out.
    pub(crate) dispatches_by_name: bool,
    /// A pytest fixture that no test has to ask for.
    pub(crate) is_autouse: bool,
}

impl FileFacts {
    pub(crate) fn of(document: &Document, language: &Language) -> Self {
        let outline = &document.outline;
        let layout = NodeLayout::of(document);
        let mut units: Vec<NodeFacts> = std::iter::zip(&layout.symbols, &layout.owners)
            .map(|(&symbol, &owner)| NodeFacts { symbol, owner, ..describe(document, language, symbol) })
            .collect();
        for (id, owner) in std::iter::zip(&layout.symbols, &layout.owners) {
            let constructor = id.map(|id| &outline.symbols[id]).filter(|it| it.kind == Kind::Constructor);
            if let Some(owner) = *owner
                && constructor.is_some_and(takes_arguments)
            {
                units[owner].is_built_with_arguments = true;
            }
        }
        let mut seen = FxHashSet::default();
        mentions::scan(document, language, |span, mention| {
            let unit = layout.at(span.start);
            let symbol = layout.symbols[unit].map(|id| &outline.symbols[id]);
            if symbol.is_some_and(|it| it.name_span.holds(span.start) && !it.is_partial && it.kind != Kind::Extension) {
                return;
            }
            let runs_on_load =
                language.linking.is_script && symbol.is_some_and(|it| runs_on_load(document, it, span, &mention));
            for unit in std::iter::once(unit).chain(runs_on_load.then_some(0)) {
                if seen.insert((unit, mention)) {
                    units[unit].mentions.push((mention, span.start));
                }
            }
        });
        let mut facts = Self {
            file: document.file(),
            outline: outline.clone(),
            printer: Printer::new(document),
            nodes: units,
            is_generated: document.is_generated(),
            imported: FxHashSet::default(),
            sees_all: true,
            aliases: Vec::new(),
            opened: Vec::new(),
        };
        // A template also gets imports from other files, and its own are among its mentions.
        if document.grammar.can_parse() {
            facts.read_imports(document, language);
        }
        facts
    }

    /// The name of each of its mentions.
    pub fn mentioned(&self) -> impl Iterator<Item = Word> {
        self.nodes.iter().flat_map(|unit| &unit.mentions).map(|(mention, _)| mention.name)
    }

    /// All that it declares or names.
    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.mentioned().chain(self.nodes.iter().flat_map(|unit| &unit.names).copied())
    }

    fn read_imports(&mut self, document: &Document, language: &Language) {
        let (text, mut imported) = (document.source.text(), FxHashSet::default());
        let mut sees_all = self.outline.imports.is_empty();
        for import in self.outline.imports.iter().map(|import| import.span) {
            let statement = import.of(text);
            let is_code = |span: &Span| !any_holds(&self.outline.prose, import.start + span.start);
            let spans: Vec<Span> = word_spans(statement).filter(is_code).collect();
            let names: Vec<&str> = spans.iter().map(|span| span.of(statement)).collect();
            imported.extend(names.iter().map(|name| Word::of(name)));
            sees_all |= statement.trim_end().ends_with('*') || statement.contains(". \"");
            let renamed = names.windows(3).filter(|it| it[1] == "as");
            self.aliases.extend(renamed.map(|it| (Word::of(it[2]), Word::of(it[0]))));
            if let Some((alias, meaning)) = statement.split_once('=').and_then(|(a, b)| Some((words(a).last()?, b))) {
                self.aliases.extend(words(meaning).map(|name| (Word::of(alias), Word::of(name))));
            }
            // `import own from './file'` gives a name to that file's default export.
            let source = statement.split(['"', '\'']).nth(1).filter(|_| language.name == "typescript");
            let own = spans.get(1).filter(|it| !statement[..it.start as usize].contains(['{', '*']));
            self.aliases.extend(
                own.zip(source).map(|(own, file)| (Word::of(own.of(statement)), default_export(&RelPath::parse(file)))),
            );
            let has_path_after = |span: &&Span| statement[span.end as usize..].starts_with(['.', ':']);
            if language.linking.is_script {
                let modules =
                    names.iter().map(|name| (Mention::plain(Word::of(name), MentionKind::Module), import.start));
                self.nodes[0].mentions.extend(modules);
            } else if language.name != "csharp" {
                self.opened.extend(spans.iter().filter(has_path_after).map(|span| Word::of(span.of(statement))));
            } else if names.contains(&"static") {
                self.opened.extend(names.iter().map(|name| Word::of(name)));
            }
        }
        (self.imported, self.sees_all) = (imported, sees_all);
    }
}

impl NodeFacts {
    pub fn has_attribute(&self, names: &[&str]) -> bool {
        self.attributes.iter().any(|it| names.contains(&&**it))
    }
}

fn describe(document: &Document, language: &Language, id: Option<SymbolId>) -> NodeFacts {
    let (text, outline) = (document.source.text(), &document.outline);
    let Some(symbol) = id.map(|id| &outline.symbols[id]) else {
        let is_named = language.linking.is_script || !document.grammar.can_parse();
        return NodeFacts {
            names: is_named.then(|| module_name(&document.path)).into_iter().collect(),
            ..NodeFacts::default()
        };
    };
    let mut attributes: Vec<Box<str>> = symbol.attributes.iter().flat_map(|it| attribute_names(it.of(text))).collect();
    // Go's attributes are comments.
    let line_above = || text[..symbol.extent.start as usize].trim_end().rsplit('\n').next().unwrap_or_default();
    let is_exported =
        language.name == "go" && ["//export ", "//go:linkname "].iter().any(|it| line_above().starts_with(it));
    attributes.extend(is_exported.then(|| "export".into()));
    let is_fixture = attributes.iter().any(|it| &**it == "fixture");
    let mut names = match (&*symbol.name, symbol.kind) {
        (_, Kind::Constructor | Kind::Operator) | ("this", Kind::Property) => Vec::new(),
        (name, _) if name.starts_with('~') => Vec::new(),
        (TOP_LEVEL_NAME, _) => vec!["Program"],
        (name, Kind::Class) => std::iter::once(name).chain(name.strip_suffix("Attribute")).collect(),
        (name, _) => words(name).last().into_iter().collect(),
    };
    let in_attributes = || symbol.attributes.iter().map(|it| it.of(text));
    names.extend(in_attributes().filter(|_| is_fixture).filter_map(|it| words(it.split_once("name=")?.1).next()));
    // A test class gets a collection's fixtures by naming the collection in an attribute.
    names.extend(attributes.iter().any(|it| &**it == "CollectionDefinition").then_some("Collection"));
    let is_default = symbol.signature.starts_with("export default");
    let body = Span { start: symbol.name_span.end, ..symbol.extent }.of(text);
    NodeFacts {
        names: names.into_iter().map(Word::of).chain(is_default.then(|| default_export(&document.path))).collect(),
        arity: arity(symbol),
        is_computed: is_computed(symbol, body),
        is_extension_method: language.name == "csharp" && symbol.kind == Kind::Method && has_receiver(symbol),
        dispatches_by_name: language.linking.is_script && symbol.kind.is_callable() && dispatches_by_name(body),
        is_autouse: is_fixture && in_attributes().any(|it| it.contains("autouse")),
        attributes,
        ..NodeFacts::default()
    }
}

/// A name that no code can have.
fn default_export(path: &RelPath) -> Word {
    Word::of(&format!("default of {:?}", module_name(path)))
}

/// `A` and `C` in `[target: Ns.AAttribute(1, 2), C]`, `#[ns::A]` or `@ns.A(1)`.
fn attribute_names(written: &str) -> Vec<Box<str>> {
    let list = written.trim_start_matches(['#', '[', '@', ' ']);
    let (mut depth, mut is_quoted, mut outside) = (0, false, String::new());
    for c in list.chars() {
        is_quoted ^= c == '"';
        depth += i32::from(!is_quoted && matches!(c, '(' | '<' | '['));
        outside.extend((depth == 0 && !is_quoted).then_some(c));
        depth -= i32::from(!is_quoted && depth > 0 && matches!(c, ')' | '>' | ']'));
    }
    fn name(item: &str) -> Option<&str> {
        let path = item.split_once(": ").map_or(item, |(_, rest)| rest).split_whitespace().next()?;
        words(path).last().map(|it| it.strip_suffix("Attribute").filter(|it| !it.is_empty()).unwrap_or(it))
    }
    outside.split(',').filter_map(name).map(Box::from).collect()
}

/// The least and most arguments that a call can have.
pub fn arity(symbol: &Symbol) -> (u8, u8) {
    let (Some(parameters), false) = (&symbol.parameters, symbol.signature.contains('…')) else { return ANY_COUNT };
    let count = u8::try_from(parameters.len()).unwrap_or(u8::MAX);
    let is_open = find_whole(&symbol.signature, "params", &[]).next().is_some();
    let optional = symbol.signature.matches('=').count() + usize::from(is_open) + usize::from(has_receiver(symbol));
    (count.saturating_sub(u8::try_from(optional).unwrap_or(u8::MAX)), if is_open { u8::MAX } else { count })
}

pub fn takes_arguments(symbol: &Symbol) -> bool {
    symbol.parameters.as_ref().is_some_and(|it| !it.is_empty())
}

fn has_receiver(symbol: &Symbol) -> bool {
    find_whole(&symbol.signature, "this", &[]).next().is_some()
}

fn is_computed(symbol: &Symbol, after_name: &str) -> bool {
    let value = match symbol.kind {
        Kind::Field | Kind::Variable | Kind::Constant | Kind::Event => after_name.split_once('=').map(|(_, it)| it),
        Kind::EnumMember => Some(after_name),
        // `{ get; } = value;`
        Kind::Property if after_name.trim_start().starts_with('{') && after_name.ends_with(';') => Some(after_name),
        _ => None,
    };
    value.is_some_and(|it| it.contains(['(', '{', '.']) || it.trim_start().starts_with(is_word_char))
}

/// In a script, decorators, bases, values and default arguments are worked out when the file loads.
fn runs_on_load(document: &Document, symbol: &Symbol, at: Span, mention: &Mention) -> bool {
    let (text, is_call) = (document.source.text(), mention.arguments.is_some());
    let is_instance_field = symbol.kind == Kind::Field && document.grammar.language_name() != "python";
    let is_in_header = || {
        let before = Span { start: symbol.name_span.end, end: at.start }.of(text);
        before.len() < 2 * symbol.signature.len()
            && before.matches('(').count() > before.matches(')').count()
            && !before.contains("):")
            && !before.contains("->")
            && !before.contains('{')
    };
    if any_holds(&symbol.attributes, at.start) {
        return is_call || text[..at.start as usize].trim_end_matches(|c| c == '.' || is_word_char(c)).ends_with('@');
    }
    match symbol.kind {
        Kind::Function | Kind::Method | Kind::Constructor => {
            is_call && document.grammar.language_name() == "python" && is_in_header()
        }
        Kind::Property | Kind::Operator => false,
        _ => is_call && !is_instance_field,
    }
}

fn dispatches_by_name(body: &str) -> bool {
    let is_worked_out = |rest: &str| {
        let name = rest.trim_start_matches([',', ' ']);
        let after = name.strip_prefix(['"', '\'']).map(|it| it.trim_start_matches(is_word_char));
        !after.and_then(|it| it.get(1..)).is_some_and(|it| it.starts_with([',', ')', ']']))
    };
    let lookups = ["getattr(self,", "this[", "$this->$", "public_send(", " send("];
    lookups.iter().any(|lookup| body.split(lookup).skip(1).any(is_worked_out))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attributes_are_known_by_their_last_name() {
        let names = |written| attribute_names(written).join(" ");
        assert_eq!(names(r#"[return: Xunit.FactAttribute(Skip = "a, b)"), Trait<A, B>]"#), "Fact Trait");
        assert_eq!(names("#[tokio::test(flavor = \"x\")]"), "test");
        assert_eq!(names("@pytest.mark.parametrize(\"a,b\", [(1, 2)])"), "parametrize");
        assert_eq!(names("@impl true"), "impl");
    }
}
