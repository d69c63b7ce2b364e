//! Describes one node of a file: the names that it goes by, its attributes, and the ways in which it may run.

use symbridge_cache::index::Document;
use symbridge_cache::languages::LinkingRules;
use symbridge_cache::syntax::{Arity, Kind, Modifiers, Symbol, SymbolId, TOP_LEVEL_NAME};
use symbridge_cache::text::Span;
use symbridge_cache::text::words::{Word, is_word_char, words};

use super::mentions::Mention;
use super::module_names::{default_export, module_name};

/// The facts of a declaration, or of a file's code outside all declarations.
#[derive(Default)]
pub struct NodeFacts {
    /// It is `None` for the node of the file itself.
    pub symbol: Option<SymbolId>,
    /// The position in its file of the node that it is declared in.
    pub(crate) owner: Option<usize>,
    /// The names by which code can refer to it. A constructor or an operator has none.
    pub names: Vec<Word>,
    /// The names of its attributes, without a namespace or the ending `Attribute`.
    pub attributes: Vec<Box<str>>,
    /// The distinct mentions in its own text, each with the offset of the first place that has it.
    pub mentions: Vec<(Mention, u32)>,
    /// The least and the most arguments that it takes. For what has no parameter list, any number fits.
    pub(crate) arity: Arity,
    /// It has a value, and computing that may take running code, as in `int size = Measure();`.
    pub is_computed: bool,
    pub is_extension_method: bool,
    /// It is a type that declares a constructor with parameters.
    pub is_built_with_arguments: bool,
    /// It looks up members of its own object by a name that it computes, as in `getattr(self, "on_" + event)`.
    pub(crate) dispatches_by_name: bool,
    /// It is a pytest fixture that no test has to ask for.
    pub(crate) is_autouse: bool,
    /// The offset at which it first mentions one of [`LinkingRules::type_scanners`].
    pub(crate) scanner_call: Option<u32>,
    /// The offset at which it first mentions one of [`LinkingRules::serializers`].
    pub(crate) serializer_call: Option<u32>,
}

impl NodeFacts {
    /// Describes the node of the file itself. Its mentions are added later.
    pub(super) fn of_file(document: &Document, rules: &LinkingRules) -> Self {
        let mut facts = Self::default();
        // Code can refer to such a file by its name: `import cart` loads `cart.py`, and `<Cart />` uses `Cart.razor`.
        if rules.is_script || !document.grammar.can_parse() {
            facts.names.push(module_name(&document.path, document.grammar.language()));
        }
        facts
    }

    /// Describes a declaration. Its mentions are added later.
    pub(super) fn of_symbol(document: &Document, rules: &LinkingRules, id: SymbolId, owner: Option<usize>) -> Self {
        let text = document.source.text();
        let symbol = &document.outline.symbols[id];
        let after_name = Span { start: symbol.name_span.end, ..symbol.extent }.of(text);
        let mut facts = Self {
            symbol: Some(id),
            owner,
            names: declared_names(symbol),
            attributes: attributes(symbol, text, rules),
            arity: symbol.arity.unwrap_or(Arity::ANY),
            is_computed: is_computed(symbol, after_name),
            is_extension_method: rules.has_extension_methods && symbol.has(Modifiers::EXTENSION),
            dispatches_by_name: rules.is_script && symbol.kind.is_callable() && dispatches_by_name(after_name),
            ..Self::default()
        };

        // This is pytest's `@fixture`, whose options can give it another name or make it run unasked.
        if facts.has_attribute(&["fixture"]) {
            facts.read_fixture_options(symbol, text);
        }
        // In xUnit, `[Collection("db")]` gives a test class the fixtures of the `[CollectionDefinition("db")]` class.
        // The defining class therefore also goes by the name `Collection`, so that the attribute is a use of it.
        if facts.has_attribute(&["CollectionDefinition"]) {
            facts.names.push(Word::of("Collection"));
        }
        if symbol.has(Modifiers::DEFAULT_EXPORT) {
            facts.names.push(default_export(&document.path, document.grammar.language()));
        }
        facts
    }

    /// Whether it has an attribute with any of these names.
    pub fn has_attribute(&self, names: &[&str]) -> bool {
        self.attributes.iter().any(|attribute| names.contains(&&**attribute))
    }

    /// The name of each of its mentions.
    pub(crate) fn mentioned(&self) -> impl Iterator<Item = Word> {
        self.mentions.iter().map(|(mention, _)| mention.name)
    }

    /// Whether the two agree in all that can decide how other code is linked to them.
    pub(super) fn has_same_interface(&self, other: &Self) -> bool {
        // Every field is named here, so that a new one cannot be forgotten. Those that are bound to `_` are positions
        // in the file, or concern only the node's own uses, or are not read in linking.
        let Self {
            names,
            attributes,
            arity,
            is_computed,
            is_extension_method,
            dispatches_by_name,
            is_autouse,
            symbol: _,
            owner: _,
            mentions: _,
            is_built_with_arguments: _,
            scanner_call: _,
            serializer_call: _,
        } = self;
        *names == other.names
            && *attributes == other.attributes
            && *arity == other.arity
            && *is_computed == other.is_computed
            && *is_extension_method == other.is_extension_method
            && *dispatches_by_name == other.dispatches_by_name
            && *is_autouse == other.is_autouse
    }

    /// Reads the options in `@pytest.fixture(name="db", autouse=True)`.
    fn read_fixture_options(&mut self, symbol: &Symbol, text: &str) {
        for attribute in &symbol.attributes {
            let written = attribute.of(text);
            if let Some((_, value)) = written.split_once("name=")
                && let Some(name) = words(value).next()
            {
                self.names.push(Word::of(name));
            }
            let mut from_option = words(written).skip_while(|word| *word != "autouse");
            self.is_autouse |= from_option.nth(1).is_some_and(|value| value != "False");
        }
    }
}

/// The names by which code can refer to `symbol`. There are none for what only syntax calls, such as an operator.
fn declared_names(symbol: &Symbol) -> Vec<Word> {
    let name = &*symbol.name;
    let is_indexer = name == "this" && symbol.kind == Kind::Property;
    let is_destructor = name.starts_with('~');
    if matches!(symbol.kind, Kind::Constructor | Kind::Operator) || is_indexer || is_destructor {
        return Vec::new();
    }
    // C#'s compiler puts top-level statements in a class called `Program`, by which other code can refer to them.
    if name == TOP_LEVEL_NAME {
        return vec![Word::of("Program")];
    }
    // Mentions are single words, and a name such as `#size`, `$Cart` or `valid?` holds more than that.
    let Some(word) = words(name).last() else { return Vec::new() };
    match word.strip_suffix("Attribute") {
        // `[Audit]` means the class `AuditAttribute`.
        Some(short) if symbol.kind == Kind::Class => vec![Word::of(word), Word::of(short)],
        _ => vec![Word::of(word)],
    }
}

/// The names of the attributes of `symbol`. A comment that exports it, such as Go's `//export Add`, counts as one.
fn attributes(symbol: &Symbol, text: &str, rules: &LinkingRules) -> Vec<Box<str>> {
    let mut names: Vec<Box<str>> = symbol.attributes.iter().flat_map(|span| attribute_names(span.of(text))).collect();
    let line_above = || text[..symbol.extent.start as usize].trim_end().rsplit('\n').next().unwrap_or_default();
    if rules.export_comments.iter().any(|comment| line_above().starts_with(comment)) {
        names.push("export".into());
    }
    names
}

/// Finds `A` and `C` in `[target: Ns.AAttribute(1, 2), C]`, and `A` in `#[ns::A]` or `@ns.A(1)`.
fn attribute_names(written: &str) -> Vec<Box<str>> {
    let list = without_arguments(written.trim_start_matches(['#', '[', '@', ' ']));
    list.split(',').filter_map(attribute_name).map(Box::from).collect()
}

/// Finds `Fact` in `return: Xunit.FactAttribute`, where `return` says what the attribute applies to.
fn attribute_name(item: &str) -> Option<&str> {
    let after_target = item.split_once(": ").map_or(item, |(_, rest)| rest);
    let name = words(after_target.split_whitespace().next()?).last()?;
    match name.strip_suffix("Attribute") {
        Some(short) if !short.is_empty() => Some(short),
        _ => Some(name),
    }
}

/// Leaves out all that is in brackets or quotes, where a comma does not part two attributes.
fn without_arguments(list: &str) -> String {
    let mut outside = String::new();
    let mut depth = 0;
    let mut is_quoted = false;
    for c in list.chars() {
        if c == '"' {
            is_quoted = !is_quoted;
        }
        match c {
            _ if is_quoted => {}
            '(' | '<' | '[' => depth += 1,
            ')' | '>' | ']' if depth > 0 => depth -= 1,
            _ if depth == 0 => outside.push(c),
            _ => {}
        }
    }
    outside
}

/// Whether the declaration has a value that may take running code to compute. `after_name` is its text after its name.
///
/// It errs towards yes: any word, call, dot or brace counts, so even `= 1` does, while `= "text"` does not.
fn is_computed(symbol: &Symbol, after_name: &str) -> bool {
    let value = match symbol.kind {
        Kind::Field | Kind::Variable | Kind::Constant | Kind::Event => match after_name.split_once('=') {
            Some((_, value)) => value,
            None => return false,
        },
        // Its value need not follow a `=`: Java writes `RED(255, 0, 0)`.
        Kind::EnumMember => after_name,
        // This is the shape of `{ get; } = value;`.
        Kind::Property if after_name.trim_start().starts_with('{') && after_name.ends_with(';') => after_name,
        _ => return false,
    };
    value.contains(['(', '{', '.']) || value.trim_start().starts_with(is_word_char)
}

/// Whether `body` has a lookup such as `getattr(self, "on_" + event)`.
fn dispatches_by_name(body: &str) -> bool {
    // These are Python's, JavaScript's `this[name]`, PHP's `$this->$name`, and two of Ruby's. The space before `send(`
    // rules out `socket.send(` and `resend(`.
    const LOOKUPS: [&str; 5] = ["getattr(self,", "this[", "$this->$", "public_send(", " send("];
    LOOKUPS.iter().any(|lookup| body.split(lookup).skip(1).any(|arguments| !starts_with_literal_name(arguments)))
}

/// Whether the first argument is one quoted name, as in `getattr(self, "run")`. Such a lookup can find only the member
/// `run`, to which the string is linked anyway.
fn starts_with_literal_name(arguments: &str) -> bool {
    let Some(quoted) = arguments.trim_start_matches([',', ' ']).strip_prefix(['"', '\'']) else { return false };
    let after_quote = quoted.trim_start_matches(is_word_char).get(1..);
    after_quote.is_some_and(|rest| rest.starts_with([',', ')', ']']))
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
