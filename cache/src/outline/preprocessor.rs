//! Finds the preprocessor directives of C#, C and C++, and pairs each `#if` with its branches.
//!
//! These functions need only text, so they serve for fragments too. They take any line that looks
//! like a directive for one. For a whole file prefer `Outline::conditionals`, which leaves out the
//! lines that stand inside a string or a comment.

use serde::{Deserialize, Serialize};

use crate::text::Span;

/// One line such as `#if DEBUG`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Directive {
    pub kind: DirectiveKind,
    /// From the `#` to the last character of the line that is not blank.
    pub span: Span,
    /// What follows the keyword, up to any comment: the condition of an `#if` or `#elif`.
    pub argument: Span,
}

/// The directives that structure a file or change how it is compiled. `#include`, `#error` and
/// `#warning` are not among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DirectiveKind {
    /// `#if`, `#ifdef` or `#ifndef`.
    If,
    /// `#elif`, `#elifdef` or `#elifndef`.
    Elif,
    Else,
    EndIf,
    Region,
    EndRegion,
    /// `#define`, `#undef`, `#nullable`, `#pragma` or `#line`.
    Setting,
}

/// An `#if` with its branches and its `#endif`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conditional {
    /// The `#if` branch, and then each `#elif` and `#else` branch.
    pub branches: Vec<Branch>,
    /// The line of the `#endif`.
    pub end: Span,
}

/// One branch of a [`Conditional`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    /// The `#if`, `#elif` or `#else` that opens the branch.
    pub directive: Directive,
    /// From the end of that directive to the `#` of the next.
    pub body: Span,
}

/// The directives in `text`, in order.
pub fn directives(text: &str) -> impl Iterator<Item = Directive> {
    memchr::memchr_iter(b'#', text.as_bytes()).filter_map(|hash| Directive::at(text, hash))
}

/// Each `#if` in `text` that has its `#endif`, ordered by start.
pub fn conditionals(text: &str) -> Vec<Conditional> {
    pair_up(directives(text))
}

/// The conditional directives in `text` whose partners lie outside it, in order.
///
/// Replacing one fragment with another keeps a file's directives paired if both give the same answer.
pub fn unpaired_directives(text: &str) -> Vec<DirectiveKind> {
    let mut unpaired = Vec::new();
    for Directive { kind, .. } in directives(text) {
        // An `#if` is removed again at its `#endif`, so one at the end of the list is still open.
        let is_in_own_if = unpaired.last() == Some(&DirectiveKind::If);
        match kind {
            DirectiveKind::If => unpaired.push(kind),
            DirectiveKind::EndIf if is_in_own_if => {
                unpaired.pop();
            }
            DirectiveKind::Elif | DirectiveKind::Else | DirectiveKind::EndIf if !is_in_own_if => unpaired.push(kind),
            _ => {}
        }
    }
    unpaired
}

/// Groups `directives` into conditionals, ordered by start. Those without a partner are dropped.
pub(crate) fn pair_up(directives: impl Iterator<Item = Directive>) -> Vec<Conditional> {
    // The branches so far of each `#if` that has not met its `#endif`, outermost first.
    let mut open: Vec<Vec<Branch>> = Vec::new();
    let mut closed = Vec::new();
    for directive in directives {
        match directive.kind {
            DirectiveKind::If => open.push(vec![Branch::opened_by(directive)]),
            DirectiveKind::Elif | DirectiveKind::Else => {
                let Some(branches) = open.last_mut() else { continue };
                end_last_branch(branches, directive);
                branches.push(Branch::opened_by(directive));
            }
            DirectiveKind::EndIf => {
                let Some(mut branches) = open.pop() else { continue };
                end_last_branch(&mut branches, directive);
                closed.push(Conditional { branches, end: directive.span });
            }
            DirectiveKind::Region | DirectiveKind::EndRegion | DirectiveKind::Setting => {}
        }
    }
    closed.sort_by_key(Conditional::span);
    closed
}

fn end_last_branch(branches: &mut [Branch], next: Directive) {
    if let Some(last) = branches.last_mut() {
        last.body.end = next.span.start;
    }
}

impl Directive {
    /// The directive that begins with the `#` at `hash`, if that is the first character of its line.
    fn at(text: &str, hash: usize) -> Option<Self> {
        let is_indentation = |c: char| (c.is_whitespace() && c != '\n' && c != '\r') || c == '\u{feff}';
        let before = text[..hash].trim_end_matches(is_indentation);
        if !before.is_empty() && !before.ends_with(['\n', '\r']) {
            return None;
        }

        let line = text[hash..].split(['\n', '\r']).next()?.trim_end();
        let (keyword, rest) = split_keyword(line)?;
        let kind = DirectiveKind::of_keyword(keyword)?;

        let end = hash + line.len();
        let rest = rest.trim_start();
        let comment = [rest.find("//"), rest.find("/*")].into_iter().flatten().min();
        let argument = rest[..comment.unwrap_or(rest.len())].trim_end();
        let argument_start = end - rest.len();
        Some(Self {
            kind,
            span: Span::new(hash, end),
            argument: Span::new(argument_start, argument_start + argument.len()),
        })
    }
}

/// Splits `# if DEBUG` into `if` and ` DEBUG`.
fn split_keyword(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start();
    let length = rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len());
    Some(rest.split_at(length))
}

impl DirectiveKind {
    /// The kind of directive that `line` is, which may be indented.
    pub fn of_line(line: &str) -> Option<Self> {
        let (keyword, _) = split_keyword(line)?;
        Self::of_keyword(keyword)
    }

    /// The kind that the word after a `#` names.
    pub(crate) fn of_keyword(keyword: &str) -> Option<Self> {
        match keyword {
            "if" | "ifdef" | "ifndef" => Some(Self::If),
            "elif" | "elifdef" | "elifndef" => Some(Self::Elif),
            "else" => Some(Self::Else),
            "endif" => Some(Self::EndIf),
            "region" => Some(Self::Region),
            "endregion" => Some(Self::EndRegion),
            "define" | "undef" | "nullable" | "pragma" | "line" => Some(Self::Setting),
            _ => None,
        }
    }

    /// Whether it is an `#if`, `#elif` or `#else`.
    pub fn opens_branch(self) -> bool {
        matches!(self, Self::If | Self::Elif | Self::Else)
    }

    /// Whether it is an `#if`, `#elif`, `#else` or `#endif`.
    pub fn is_conditional(self) -> bool {
        self.opens_branch() || self == Self::EndIf
    }
}

impl Conditional {
    /// From the `#` of the `#if` to the end of the `#endif`.
    pub fn span(&self) -> Span {
        let start = self.branches.first().map_or(self.end.start, |first| first.directive.span.start);
        Span { start, end: self.end.end }
    }

    /// The branch whose body holds `offset`.
    pub fn branch_at(&self, offset: u32) -> Option<&Branch> {
        self.branches.iter().find(|branch| branch.body.holds(offset))
    }

    /// The directives that lead into the branch at `offset`, one a line, such as `#if A\n#else`.
    /// Code that follows them is compiled exactly when the code at `offset` is.
    pub fn condition_at(&self, offset: u32, text: &str) -> Option<String> {
        let position = self.branches.iter().position(|branch| branch.body.holds(offset))?;
        let lines: Vec<&str> = self.branches[..=position].iter().map(|branch| branch.directive.span.of(text)).collect();
        Some(lines.join("\n"))
    }
}

impl Branch {
    /// A branch whose body is empty until the next directive ends it.
    fn opened_by(directive: Directive) -> Self {
        Self { directive, body: Span { start: directive.span.end, end: directive.span.end } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_known_word_after_the_first_character_of_a_line_is_a_directive() {
        let text = "\u{feff}#if A // why\r  # else \r\nx #endif\n#iffy\n#include <a>\n\t#endif";
        let found: Vec<_> =
            directives(text).map(|found| (found.kind, found.span.of(text), found.argument.of(text))).collect();
        let expected = [
            (DirectiveKind::If, "#if A // why", "A"),
            (DirectiveKind::Else, "# else", ""),
            (DirectiveKind::EndIf, "#endif", ""),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn the_condition_of_a_branch_includes_the_branches_before_it() {
        let text = "#endif\n#if A\none\n#elif B\n#ifdef C\ntwo\n#endif\n#else\nthree\n#endif\nfour\n#if D\nfive";
        let conditions = |word: &str| -> Vec<String> {
            let offset = text.find(word).unwrap() as u32;
            conditionals(text).iter().filter_map(|conditional| conditional.condition_at(offset, text)).collect()
        };
        assert_eq!(conditions("one"), ["#if A"]);
        assert_eq!(conditions("two"), ["#if A\n#elif B", "#ifdef C"]);
        assert_eq!(conditions("three"), ["#if A\n#elif B\n#else"]);
        assert!(conditions("four").is_empty());
        assert!(conditions("five").is_empty());
    }

    #[test]
    fn a_fragment_tells_which_directives_it_leaves_unpaired() {
        use DirectiveKind::{Else, EndIf, If};
        assert_eq!(unpaired_directives("#if A\n#else\n#endif\n#region"), []);
        assert_eq!(unpaired_directives("#else\n#endif\n#ifndef B\n#elif C"), [Else, EndIf, If]);
    }
}
