//! Finds the names in a file's text, each with what the characters around it say about its meaning.
//!
//! Such a name is a *mention*. `cart.Add(item)` has three: `cart`, `item`, and a call of `Add` whose *receiver* is
//! `cart`. No syntax tree is used, so keywords and locals are mentions too. Mostly they match no declaration.

use rustc_hash::FxHashSet;
use symbridge_cache::index::Document;
use symbridge_cache::languages::LinkingRules;
use symbridge_cache::syntax::Arity;
use symbridge_cache::text::words::{Word, is_word_char, word_spans, words};
use symbridge_cache::text::{RelPath, Span, any_holds};

use super::arguments::{ArgumentCounts, after_type_arguments};
use super::module_names::module_name;

/// A string of more bytes than this is taken for text, and not for a name or a path.
const MAX_NAMING_STRING: usize = 160;

/// A name as it is used in some place. Many places can have an equal mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mention {
    pub name: Word,
    pub kind: MentionKind,
    /// If it is called, the least and the most arguments that the call may have.
    pub(crate) arguments: Option<Arity>,
    /// A `<` follows it, which may begin type arguments: `Repo<Order>`.
    pub(crate) is_generic: bool,
}

/// Where a name stands, which limits what it can mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MentionKind {
    /// It has no receiver: `Run()`.
    Bare,
    /// It stands before `=` or `:`, as in an initializer or a pattern: `new Order { Id = 1 }`. The names in
    /// `const { run, stop } = task` count too. Each may mean a member although it has no receiver.
    Assigned,
    /// Its receiver is the current object: `self.run()` or `base.Run()`.
    Own,
    /// Its receiver is this one capitalised name, which may be a type or a value: `Order.Parse()`.
    Of(Word),
    /// As `Of`, but the file uses that name only as a receiver, so it is most likely a type.
    OfStatic(Word),
    /// It has any other receiver: `orders[0].Run()`.
    Member,
    /// It is in a string, or in a file that no grammar reads.
    Text,
    /// It may name a file to load, in a language whose imports run the file: `cart` in `require('./cart')`.
    Module,
}

impl Mention {
    /// A mention that is no call and has no type arguments.
    pub(super) fn plain(name: Word, kind: MentionKind) -> Self {
        Self { name, kind, arguments: None, is_generic: false }
    }

    pub fn is_call(&self) -> bool {
        self.arguments.is_some()
    }

    /// The capitalised name before its dot, if it has one.
    pub(crate) fn receiver(&self) -> Option<Word> {
        match self.kind {
            MentionKind::Of(name) | MentionKind::OfStatic(name) => Some(name),
            _ => None,
        }
    }
}

/// Calls `found` with each mention that is outside comments and imports, and with its place.
pub(super) fn scan(document: &Document, rules: &LinkingRules, mut found: impl FnMut(Span, Mention)) {
    let text = document.source.text();
    if document.grammar.can_parse() && document.outline.skip.is_none() {
        scan_code(document, rules, &mut found);
        scan_strings(document, rules, &mut found);
    } else {
        for span in name_spans(text) {
            found(span, Mention::plain(Word::of(span.of(text)), MentionKind::Text));
        }
    }
}

/// Finds the mentions outside comments, strings and imports.
fn scan_code(document: &Document, rules: &LinkingRules, found: &mut impl FnMut(Span, Mention)) {
    let code = blank_comments_and_strings(document, rules);
    // Only strict lookup rules targets out by these two. Left empty, they allow any arguments and any receiver.
    let mut argument_counts = ArgumentCounts::default();
    let mut possible_values = FxHashSet::default();
    if rules.has_strict_lookup {
        argument_counts = ArgumentCounts::of(&code);
        possible_values = capitalised_values(&code);
    }

    for span in name_spans(&code) {
        if any_holds(&document.outline.imports, span.start) {
            continue;
        }
        let before = code[..span.start as usize].trim_end();
        let after = code[span.end as usize..].trim_start();
        let mut mention = Mention {
            name: Word::of(span.of(&code)),
            kind: kind_between(before, after, rules, &possible_values),
            arguments: None,
            is_generic: after.starts_with('<'),
        };
        let call = after_type_arguments(after);
        if call.starts_with('(') {
            mention.arguments = Some(argument_counts.at(code.len() - call.len()));
        }
        found(span, mention);
    }
}

/// Finds the names and paths in strings, by which reflection, templates and loaders refer to code.
fn scan_strings(document: &Document, rules: &LinkingRules, found: &mut impl FnMut(Span, Mention)) {
    let outline = &document.outline;
    for &string in &outline.prose {
        if any_holds(&outline.comments, string.start) {
            continue;
        }
        let literal = string.of(document.source.text());
        let content = unquoted(literal);
        if content.contains(char::is_whitespace) || literal.len() > MAX_NAMING_STRING {
            // In a sentence only the placeholders name code: `total` in "You owe {total}".
            for word in placeholders(content).flat_map(words) {
                found(string, Mention::plain(Word::of(word), MentionKind::Text));
            }
            continue;
        }

        // `"./shop/cart"` may name a file to load. Its words do not name declarations, as those of `"Cart.Add"` may.
        if rules.is_script {
            let module = module_name(&RelPath::parse(content), document.grammar.language());
            found(string, Mention::plain(module, MentionKind::Module));
        }
        let is_path = content.contains('/') || any_holds(&outline.imports, string.start);
        if !is_path {
            for word in words(content) {
                found(string, Mention::plain(Word::of(word), MentionKind::Text));
            }
        }
    }
}

/// Decides the kind of a mention from the code on both sides of it.
fn kind_between(before: &str, after: &str, rules: &LinkingRules, possible_values: &FxHashSet<&str>) -> MentionKind {
    // The receiver of `size` in `this.#size` comes before the `#`.
    let before = rules.private_name_prefix.and_then(|prefix| before.strip_suffix(prefix)).unwrap_or(before);
    // Two dots are a range or a spread, and give the name no receiver.
    if !before.ends_with("..")
        && let Some(receiver) = rules.strip_access_operator(before)
    {
        return kind_after_receiver(receiver.trim_end(), rules, possible_values);
    }

    let is_operator = ["==", "=>", "::"].iter().any(|operator| after.starts_with(operator));
    let is_assigned = after.starts_with(['=', ':']) && !is_operator;
    // `const { run, stop } = task` takes members out of an object, although no receiver stands before them.
    // C#, the language with strict lookup, has no such syntax: its `{ a, b }` is only a list of values.
    let is_destructured = !rules.has_strict_lookup && before.ends_with(['{', ',']) && after.starts_with([',', '}']);
    if is_assigned || is_destructured { MentionKind::Assigned } else { MentionKind::Bare }
}

/// Decides the kind of a mention whose receiver is at the end of `code`.
fn kind_after_receiver(code: &str, rules: &LinkingRules, possible_values: &FxHashSet<&str>) -> MentionKind {
    let earlier = code.trim_end_matches(is_word_char);
    let name = &code[earlier.len()..];
    // The receiver is one name in `order.Run()`, and is more than that in `shop.order.Run()` and `Find().Run()`.
    let is_one_name = !name.is_empty() && rules.strip_access_operator(earlier.trim_end()).is_none();
    if !is_one_name {
        MentionKind::Member
    } else if rules.self_receivers.contains(&name) {
        MentionKind::Own
    } else if !name.starts_with(char::is_uppercase) {
        MentionKind::Member
    } else if rules.has_strict_lookup && !possible_values.contains(name) {
        MentionKind::OfStatic(Word::of(name))
    } else {
        MentionKind::Of(Word::of(name))
    }
}

/// The capitalised names that stand anywhere but before a dot. The file may declare a value of such a name: with
/// `Logger Log { get; }`, the `Log` in `Log.Write()` is a property and not a type.
fn capitalised_values(code: &str) -> FxHashSet<&str> {
    let mut values = FxHashSet::default();
    for span in name_spans(code) {
        let name = span.of(code);
        if name.starts_with(char::is_uppercase) && !code[span.end as usize..].trim_start().starts_with('.') {
            values.insert(name);
        }
    }
    values
}

/// The words of `text` that are not numbers.
fn name_spans(text: &str) -> impl Iterator<Item = Span> {
    word_spans(text).filter(|span| !text.as_bytes()[span.start as usize].is_ascii_digit())
}

/// The insides of `{name}` and `{name:width$}`, whose names a macro, a debugger or a template may look up.
fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    let insides = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.trim()));
    insides.filter(|inside| !inside.contains(char::is_whitespace) && inside.len() <= MAX_NAMING_STRING)
}

/// Takes the quotes off a string, along with a prefix such as the `rb` of `rb"text"`.
fn unquoted(literal: &str) -> &str {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    const LONGEST_PREFIX: usize = 2;

    match literal.find(QUOTES) {
        Some(start) if start <= LONGEST_PREFIX => literal[start..].trim_matches(QUOTES),
        _ => literal.trim_matches(QUOTES),
    }
}

/// Returns the text with each comment turned into spaces and each string into quotes, so all offsets stay the same.
fn blank_comments_and_strings(document: &Document, rules: &LinkingRules) -> String {
    let text = document.source.text();
    let mut code = String::with_capacity(text.len());
    for span in &document.outline.prose {
        let Some(before) = text.get(code.len()..span.start as usize) else { continue };
        let Some(blanked) = text.get(span.range()) else { continue };
        code.push_str(before);

        let is_comment = any_holds(&document.outline.comments, span.start);
        // The `#` of a directive stays, since the arguments of a call with an `#if` among them cannot be counted.
        if is_comment && rules.directives_are_comments && blanked.starts_with('#') {
            code.push('#');
        }
        let filler = if is_comment { ' ' } else { '"' };
        code.extend(std::iter::repeat_n(filler, span.end as usize - code.len()));
    }
    code.push_str(&text[code.len()..]);
    code
}
