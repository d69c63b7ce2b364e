//! Hides the `in` and `out` of type parameters from the grammar, which does not know them.

use crate::text::words::{find_whole, words};

/// After a variable that is called `out`, one of these can follow where a type parameter's name would.
const KEYWORDS_AFTER_A_NAME: [&str; 6] = ["as", "extends", "in", "instanceof", "of", "satisfies"];

/// Returns `text` with spaces for the modifiers in `<in T, out U, in out V>`.
pub(super) fn mask(text: &str) -> Vec<u8> {
    let mut masked = text.as_bytes().to_vec();
    for modifier in ["in out", "in", "out"] {
        for start in find_whole(text, modifier, &['$']) {
            let end = start + modifier.len();
            if is_name_next(&text[end..]) && without_last_comments(&text[..start]).ends_with(['<', ',']) {
                masked[start..end].fill(b' ');
            }
        }
    }
    masked
}

fn is_name_next(rest: &str) -> bool {
    let next = rest.trim_start_matches([' ', '\t']);
    let is_name = next.starts_with(|first: char| first.is_alphabetic() || first == '_' || first == '$');
    is_name && words(next).next().is_none_or(|word| !KEYWORDS_AFTER_A_NAME.contains(&word))
}

/// Returns `code` without the white space and the comments at its end. A comment of more than a few lines stays, so
/// that no word costs more than those.
fn without_last_comments(code: &str) -> &str {
    const MAX_COMMENT_BYTES: usize = 400;
    let mut rest = code[code.floor_char_boundary(code.len().saturating_sub(MAX_COMMENT_BYTES))..].trim_end();
    loop {
        let (above, last_line) = rest.rsplit_once('\n').unwrap_or(("", rest));
        if last_line.trim_start().starts_with("//") {
            rest = above.trim_end();
        } else if rest.ends_with("*/")
            && let Some(start) = rest.rfind("/*")
        {
            rest = rest[..start].trim_end();
        } else {
            return rest;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::syntax::{Grammar, outline};
    use crate::text::{RelPath, Source};

    #[test]
    fn variance_is_no_syntax_error_and_a_variable_may_be_called_out() {
        let source = Source::new(
            "import { a, out as result } from './a';\n\
             interface Check<in T = never, in out U = T> { run(): void }\n\
             class Shape<\n  /** Cast. */\n  out T extends object,\n  // Cast.\n  out $U,\n> { size = f(1, out in a) }\n"
.to_owned(),
        );
        let outline = outline(Grammar::for_path(&RelPath::parse("a.ts")).unwrap(), &source);
        assert!(outline.damage.is_empty());
        let names: Vec<&str> = outline.symbols.iter().map(|symbol| &*symbol.name).collect();
        assert_eq!(names, ["Check", "run", "Shape", "size"]);
    }
}
