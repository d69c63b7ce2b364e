//! The preprocessor directives of a C# text.

use symbridge_cache::text::Span;

/// One `#if` with its other directives, the last of which is the `#endif`.
pub(super) struct Conditional(Vec<Span>);

impl Conditional {
    pub(super) fn all(text: &str) -> Vec<Self> {
        let (mut open, mut closed) = (Vec::<Vec<Span>>::new(), Vec::new());
        for line in directives(text) {
            match keyword(line.of(text)) {
                "if" => open.push(vec![line]),
                "elif" | "else" => open.last_mut().into_iter().for_each(|lines| lines.push(line)),
                "endif" => closed.extend(open.pop().map(|lines| Self([lines, vec![line]].concat()))),
                _ => {}
            }
        }
        closed.sort_by_key(Self::span);
        closed
    }

    pub(super) fn span(&self) -> Span {
        Span { start: self.0[0].start, end: self.0[self.0.len() - 1].end }
    }

    pub(super) fn branches(&self) -> impl Iterator<Item = Span> {
        self.0.windows(2).map(|pair| Span { start: pair[0].end, end: pair[1].start })
    }

    /// The directives that lead into the branch at `offset`.
    pub(super) fn condition_at(&self, offset: u32, text: &str) -> Option<String> {
        let branch = self.branches().position(|it| it.holds(offset))?;
        Some(self.0[..=branch].iter().map(|line| line.of(text)).collect::<Vec<_>>().join("\n"))
    }
}

/// Each from its `#` to the end of its line.
pub(super) fn directives(text: &str) -> impl Iterator<Item = Span> {
    text.split(['\n', '\r']).map(str::trim).filter(|line| !keyword(line).is_empty()).map(|line| {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        Span::new(start, start + line.len())
    })
}

/// Empty if `line` is no directive.
pub(super) fn keyword(line: &str) -> &str {
    const KNOWN: [&str; 11] =
        ["if", "elif", "else", "endif", "region", "endregion", "define", "undef", "nullable", "pragma", "line"];
    let rest = line.strip_prefix('#').unwrap_or_default().trim_start();
    rest.split(|c: char| !c.is_ascii_alphabetic()).next().filter(|word| KNOWN.contains(word)).unwrap_or_default()
}

/// `code` under `conditions`, outermost first.
pub(super) fn wrapped(code: &str, conditions: &[String]) -> String {
    conditions.iter().rev().fold(code.to_owned(), |code, condition| format!("{condition}\n{code}\n#endif"))
}
