use symbridge_base::wildcard::Wildcard;

use super::{NamePath, Segment, is_operator};

const MAX_BYTES: usize = 2000;
const SEPARATORS: [&str; 4] = ["/", "::", ".", "\\"];
const OPENERS: [char; 3] = ['<', '(', '['];

impl NamePath {
    /// Fails with what is wrong with `text`.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        if text.len() > MAX_BYTES {
            return Err("it is too long");
        }
        let mut rest = text.trim();
        let is_absolute = skip_separator(&mut rest);
        let mut outer = Vec::new();
        while !rest.is_empty() {
            outer.push(Segment::read(&mut rest)?);
            if !skip_separator(&mut rest) && !rest.is_empty() {
                return Err("text follows a closing bracket");
            }
        }
        let leaf = outer.pop().ok_or("it holds no name")?;
        Ok(Self { is_absolute, outer, leaf })
    }
}

impl Segment {
    fn read(rest: &mut &str) -> Result<Self, &'static str> {
        let mut segment = Self::default();
        if let Some(quoted) = rest.strip_prefix('`') {
            segment.name = read_quoted(quoted, rest)?;
        } else {
            let name;
            (name, *rest) = rest.split_at(operator_length(rest).unwrap_or_else(|| plain_length(rest)));
            segment.name = name.trim().to_owned();
            segment.wildcard = (name.contains(['*', '?']) && !is_operator(name)).then(|| Wildcard::new(name.trim()));
        }
        if segment.name.is_empty() {
            return Err("a name is missing");
        }
        while let Some(opener) = rest.trim_start().chars().next().filter(|c| OPENERS.contains(c)) {
            let items = read_bracketed(rest)?;
            match (opener, items.as_slice()) {
                ('<', _) => segment.type_arguments = Some(items.len().max(1)),
                ('[', [number]) if number.parse::<u32>().is_ok() => segment.overload = number.parse().ok(),
                ('[', []) => {}
                _ => segment.parameters = Some(items),
            }
        }
        Ok(segment)
    }
}

fn skip_separator(rest: &mut &str) -> bool {
    let after = SEPARATORS.iter().find_map(|separator| rest.strip_prefix(separator));
    after.map(|after| *rest = after).is_some()
}

pub(super) fn plain_length(text: &str) -> usize {
    let ends = |&at: &usize| text[at..].starts_with(OPENERS) || SEPARATORS.iter().any(|it| text[at..].starts_with(it));
    text.char_indices().map(|(at, _)| at).find(ends).unwrap_or(text.len())
}

/// The length of a leading `operator /` or `operator[]`, whose symbols would otherwise be syntax.
pub(super) fn operator_length(text: &str) -> Option<usize> {
    let symbols = text.strip_prefix("operator")?.trim_start();
    let length = match symbols.get(..2) {
        Some("()" | "[]") => 2,
        _ => symbols.find(|c| !"+-*/%&|^!~<>=".contains(c)).unwrap_or(symbols.len()),
    };
    // In `operator/Apply`, `operator` is a plain name.
    let is_followed_by_name = symbols[length..].starts_with(|c: char| c.is_alphanumeric() || c == '_');
    (length > 0 && !is_followed_by_name).then(|| text.len() - symbols.len() + length)
}

/// Two backticks stand for one.
fn read_quoted<'a>(mut quoted: &'a str, rest: &mut &'a str) -> Result<String, &'static str> {
    let mut name = String::new();
    loop {
        let (part, after) = quoted.split_once('`').ok_or("a backtick is not closed")?;
        name.push_str(part);
        let Some(after) = after.strip_prefix('`') else {
            *rest = after;
            return Ok(name);
        };
        name.push('`');
        quoted = after;
    }
}

/// The comma-separated items in the brackets that `rest` begins with.
fn read_bracketed(rest: &mut &str) -> Result<Vec<String>, &'static str> {
    let text = rest.trim_start();
    let (mut depth, mut start, mut items) = (0, 1, Vec::new());
    for (at, c) in text.char_indices() {
        let is_arrow = c == '>' && text[..at].ends_with(['=', '-']);
        let is_closer = matches!(c, '>' | ')' | ']' | '}') && !is_arrow;
        depth += i32::from(matches!(c, '<' | '(' | '[' | '{')) - i32::from(is_closer);
        if depth == 0 || depth == 1 && c == ',' {
            items.push(text[start..at].trim().to_owned());
            start = at + 1;
        }
        if depth == 0 {
            *rest = &text[start..];
            return Ok(if items == [""] { Vec::new() } else { items });
        }
    }
    Err("a bracket is not closed")
}
