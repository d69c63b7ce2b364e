//! The names in a text, each with what its client_env say about its meaning.

use rustc_hash::FxHashSet;
use symbridge_cache::index::Document;
use symbridge_cache::languages::Language;
use symbridge_cache::text::words::{Word, is_word_char, word_spans, words};
use symbridge_cache::text::{RelPath, Span, any_holds};

/// A longer string is text, not a name or a path.
const MAX_NAMING_STRING: u32 = 160;
pub(crate) const ANY_COUNT: (u8, u8) = (0, u8::MAX);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mention {
    pub name: Word,
    pub kind: MentionKind,
    /// The least and most arguments that it may be called with here.
    pub(crate) arguments: Option<(u8, u8)>,
    pub(crate) is_generic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MentionKind {
    Bare,
    /// Before `=` or `:`, as in an initializer or a pattern.
    Assigned,
    /// After `self.` or `base.`.
    Own,
    /// After one name and a dot.
    Of(Word),
    /// As `Of`, and that name is capitalised and used in no other way in the file.
    OfStatic(Word),
    Member,
    /// In a string, or in a file that no grammar reads.
    Text,
    /// A file to load.
    Module,
}

impl Mention {
    pub fn is_call(&self) -> bool {
        self.arguments.is_some()
    }

    /// The capitalised name before its dot.
    pub(crate) fn receiver(&self) -> Option<Word> {
        match self.kind {
            MentionKind::Of(name) | MentionKind::OfStatic(name) => Some(name),
            _ => None,
        }
    }

    pub(crate) fn plain(name: Word, kind: MentionKind) -> Self {
        Self { name, kind, arguments: None, is_generic: false }
    }
}

/// Shows `found` each mention outside comments and imports, with its place.
pub(crate) fn scan(document: &Document, language: &Language, mut found: impl FnMut(Span, Mention)) {
    let (text, outline) = (document.source.text(), &document.outline);
    let names = |code| word_spans(code).filter(|span| !code.as_bytes()[span.start as usize].is_ascii_digit());
    if !document.grammar.can_parse() || outline.skip.is_some() {
        return names(text).for_each(|span| found(span, Mention::plain(Word::of(span.of(text)), MentionKind::Text)));
    }
    let code = without_prose(document);
    let calls = if language.linking.has_strict_lookup { argument_counts(code.as_bytes()) } else { Vec::new() };
    let is_receiver = |span: &Span| code[span.end as usize..].trim_start().starts_with('.');
    let capitalised = names(&code)
        .filter(|span| language.linking.has_strict_lookup && span.of(&code).starts_with(char::is_uppercase));
    let values: FxHashSet<&str> = capitalised.filter(|span| !is_receiver(span)).map(|span| span.of(&code)).collect();
    for span in names(&code).filter(|span| !any_holds(&outline.imports, span.start)) {
        let (before, after) = (code[..span.start as usize].trim_end(), code[span.end as usize..].trim_start());
        let past_types = after_type_arguments(after);
        let arguments = past_types.starts_with('(').then(|| {
            let at = calls.binary_search_by_key(&(code.len() - past_types.len()), |(at, _)| *at);
            at.map_or(ANY_COUNT, |at| calls[at].1)
        });
        let (name, kind) = (Word::of(span.of(&code)), form(language, before, after, &values));
        found(span, Mention { name, kind, arguments, is_generic: after.starts_with('<') });
    }
    for string in outline.prose.iter().filter(|it| !any_holds(&outline.comments, it.start)) {
        let content = unquoted(string.of(text));
        if content.contains(char::is_whitespace) || string.end - string.start > MAX_NAMING_STRING {
            placeholders(content).for_each(|word| found(*string, Mention::plain(Word::of(word), MentionKind::Text)));
            continue;
        }
        if language.linking.is_script {
            found(*string, Mention::plain(module_name(&RelPath::parse(content)), MentionKind::Module));
        }
        if !content.contains('/') && !any_holds(&outline.imports, string.start) {
            words(content).for_each(|word| found(*string, Mention::plain(Word::of(word), MentionKind::Text)));
        }
    }
}

/// The names in `{name}` and `{name:width$}`, which a macro, a debugger or a template may look up.
fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    let inside = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.trim()));
    inside.filter(|it| !it.contains(char::is_whitespace) && it.len() <= MAX_NAMING_STRING as usize).flat_map(words)
}

/// What an import calls the file at `path`.
pub(crate) fn module_name(path: &RelPath) -> Word {
    let mut parts = path.file_name().split('.');
    let stem = parts.next().unwrap_or_default();
    let name = if matches!(stem, "__init__" | "index") { path.parent().file_name().to_owned() } else { stem.into() };
    // Importing `a` does not load `a.test.ts`.
    Word::of(&if parts.any(|it| matches!(it, "test" | "spec")) { name + ".test" } else { name })
}

pub(crate) fn unquoted(string: &str) -> &str {
    let quotes = ['"', '\'', '`'];
    string.find(quotes).filter(|&at| at <= 2).map_or(string, |at| &string[at..]).trim_matches(quotes)
}

/// The text with comments blank, but for the `#` of a directive, and strings all quotes.
fn without_prose(document: &Document) -> String {
    let (text, outline) = (document.source.text(), &document.outline);
    let mut code = String::with_capacity(text.len());
    for span in &outline.prose {
        let (Some(before), Some(prose)) = (text.get(code.len()..span.start as usize), text.get(span.range())) else {
            continue;
        };
        code.push_str(before);
        let is_comment = any_holds(&outline.comments, span.start);
        code.extend(
            (prose.starts_with('#') && is_comment && document.grammar.language_name() == "csharp").then_some('#'),
        );
        code.extend(std::iter::repeat_n(if is_comment { ' ' } else { '"' }, span.end as usize - code.len()));
    }
    code.push_str(&text[code.len()..]);
    code
}

fn form(language: &Language, before: &str, after: &str, values: &FxHashSet<&str>) -> MentionKind {
    // The mark of a private name, as in `this.#size`.
    let before = before.strip_suffix('#').filter(|_| language.name == "typescript").unwrap_or(before);
    let strip_access = |text| [".", "->", "::"].iter().find_map(|access| str::strip_suffix(text, access));
    let Some(rest) = strip_access(before).filter(|_| !before.ends_with("..")) else {
        let is_assigned = after.starts_with(['=', ':']) && !["==", "=>", "::"].iter().any(|it| after.starts_with(it));
        let is_destructured =
            !language.linking.has_strict_lookup && before.ends_with(['{', ',']) && after.starts_with([',', '}']);
        return if is_assigned || is_destructured { MentionKind::Assigned } else { MentionKind::Bare };
    };
    let rest = rest.trim_end();
    let earlier = rest.trim_end_matches(is_word_char);
    match &rest[earlier.len()..] {
        "" => MentionKind::Member,
        _ if strip_access(earlier.trim_end()).is_some() => MentionKind::Member,
        "self" | "this" | "cls" if language.linking.is_script => MentionKind::Own,
        "base" if language.name == "csharp" => MentionKind::Own,
        name if language.linking.has_strict_lookup
            && name.starts_with(char::is_uppercase)
            && !values.contains(name) =>
        {
            MentionKind::OfStatic(Word::of(name))
        }
        name if name.starts_with(char::is_uppercase) => MentionKind::Of(Word::of(name)),
        _ => MentionKind::Member,
    }
}

fn after_type_arguments(text: &str) -> &str {
    const LONGEST: usize = 400;
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate().take(LONGEST) {
        match byte {
            b'<' => depth += 1,
            _ if depth == 0 => break,
            b'>' if depth == 1 => return text[at + 1..].trim_start(),
            b'>' => depth -= 1,
            b';' | b'{' | b'=' | b'&' | b'|' => break,
            _ => {}
        }
    }
    text
}

/// For each `(`, in order, the least and most arguments in it. A comma after `<` may part types.
fn argument_counts(code: &[u8]) -> Vec<(usize, (u8, u8))> {
    struct Open {
        entry: Option<usize>,
        angles: u32,
        count: (u8, u8),
        has_branches: bool,
    }
    let (mut counts, mut open) = (Vec::new(), Vec::<Open>::new());
    for (at, &byte) in code.iter().enumerate().filter(|(_, byte)| !byte.is_ascii_whitespace()) {
        if matches!(byte, b')' | b']' | b'}') {
            if let Some(Open { entry: Some(entry), count, has_branches: false, .. }) = open.pop() {
                counts[entry] = (counts.get(entry).map_or(0, |(at, _)| *at), count);
            }
            continue;
        }
        if let Some(Open { angles, count: (least, most), has_branches, .. }) = open.last_mut() {
            (*least, *most) = ((*least).max(1), (*most).max(1));
            match byte {
                b'<' => *angles += 1,
                b'>' => *angles = angles.saturating_sub(1),
                b',' => (*least, *most) = (least.saturating_add(u8::from(*angles == 0)), most.saturating_add(1)),
                b'#' => *has_branches = true,
                _ => {}
            }
        }
        if matches!(byte, b'(' | b'[' | b'{') {
            open.push(Open {
                entry: (byte == b'(').then_some(counts.len()),
                angles: 0,
                count: (0, 0),
                has_branches: false,
            });
            counts.extend((byte == b'(').then_some((at, ANY_COUNT)));
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_of_arguments_is_never_too_narrow() {
        let first = |code: &str| argument_counts(code.as_bytes())[0].1;
        assert_eq!(first("f( )"), (0, 0));
        assert_eq!(first("f(a, g(b, c), [d, e], x => { h(i, j); })"), (4, 4));
        assert_eq!(first("f(new Map<K, V>(), b)"), (2, 3));
        assert_eq!(first("f(a < b, c > d)"), (1, 2));
        assert_eq!(first("f(a,\n#\nb\n#\nc, d\n#\n)"), ANY_COUNT);
        assert_eq!(first("f(a, "), ANY_COUNT);
    }
}
