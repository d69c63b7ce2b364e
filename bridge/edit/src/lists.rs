//! This module edits a list whose items are separated by commas, such as a call's arguments, and keeps its layout.

use symbridge_cache::text::{Replacement, Span};

/// A list in a text.
pub struct List<'a> {
    pub text: &'a str,
    /// The items without their commas, in order.
    pub items: Vec<Span>,
    /// Where the first item goes if there is none.
    pub start: u32,
}

impl List<'_> {
    /// Puts `new` before the item at `position`, or after the last if `position` is the number of items.
    pub fn insert(&self, position: usize, new: &str) -> Vec<Replacement> {
        if let Some(&next) = self.items.get(position) {
            let gap = self.own_line_indentation(next).map_or(" ".to_owned(), |indentation| format!("\n{indentation}"));
            return vec![Replacement::insertion(next.start, format!("{new},{gap}"))];
        }
        let Some(&last) = self.items.last() else { return vec![Replacement::insertion(self.start, new)] };
        let (Some(indentation), Some(line_end)) = (self.own_line_indentation(last), self.end_of_own_line(last)) else {
            return vec![Replacement::insertion(last.end, format!(", {new}"))];
        };

        // The new item gets a line below, so that a comment stays with its item.
        if self.text[last.end as usize..].starts_with(',') {
            vec![Replacement::insertion(line_end, format!("\n{indentation}{new},"))]
        } else {
            vec![
                Replacement::insertion(last.end, ","),
                Replacement::insertion(line_end, format!("\n{indentation}{new}")),
            ]
        }
    }

    /// Removes the item at `position` with one comma.
    pub fn remove(&self, position: usize) -> Replacement {
        let item = self.items[position];
        if let Some(indentation) = self.own_line_indentation(item)
            && let Some(line_end) = self.end_of_own_line(item)
        {
            // The line end before the item goes, so that the rest of the text need not have one.
            let line_start = item.start as usize - indentation.len();
            let before = self.text[..line_start].strip_suffix('\n').unwrap_or(&self.text[..line_start]);
            let start = before.strip_suffix('\r').unwrap_or(before).len();
            return Replacement::new(Span::new(start, line_end as usize), "");
        }

        let span = match (position.checked_sub(1), self.items.get(position + 1)) {
            (_, Some(next)) => Span { start: item.start, end: next.start },
            (Some(previous), None) => Span { start: self.items[previous].end, end: item.end },
            (None, None) if self.text[item.end as usize..].starts_with(',') => Span { end: item.end + 1, ..item },
            (None, None) => item,
        };
        Replacement::new(span, "")
    }

    /// Returns what stands before `item` on its line, if that is only white space.
    fn own_line_indentation(&self, item: Span) -> Option<&str> {
        let before = self.text[..item.start as usize].rsplit(['\n', '\r']).next()?;
        if before.trim().is_empty() { Some(before) } else { None }
    }

    /// Returns the end of the line on which `item` ends, if only a comma and a comment follow it there.
    fn end_of_own_line(&self, item: Span) -> Option<u32> {
        let rest = self.text[item.end as usize..].split(['\n', '\r']).next()?;
        let after_comma = rest.strip_prefix(',').unwrap_or(rest).trim_start();
        let ends_line = after_comma.is_empty() || after_comma.starts_with("//") || after_comma.starts_with("# ");
        if ends_line { Some(item.end + rest.len() as u32) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Makes the edits for the list whose items are the capital letters of `text`.
    #[track_caller]
    fn check(text: &str, edit: impl Fn(&List<'_>) -> Vec<Replacement>, expected: &str) {
        let items = text.match_indices(char::is_uppercase).map(|(at, _)| Span::new(at, at + 1)).collect();
        let mut edited = text.to_owned();
        for replacement in edit(&List { text, items, start: 1 }).into_iter().rev() {
            edited.replace_range(replacement.span.range(), &replacement.text);
        }
        assert_eq!(edited, expected);
    }

    #[test]
    fn a_new_item_follows_the_layout_of_its_neighbour() {
        check("()", |list| list.insert(0, "x"), "(x)");
        check("(A, B)", |list| list.insert(1, "x"), "(A, x, B)");
        check("(\n  A,\n)", |list| list.insert(0, "x"), "(\n  x,\n  A,\n)");
        check("(\n  A, // a\n)", |list| list.insert(1, "x"), "(\n  A, // a\n  x,\n)");
        check("(\n  A\n)", |list| list.insert(1, "x"), "(\n  A,\n  x\n)");
        check("(\n  A, B\n)", |list| list.insert(2, "x"), "(\n  A, B, x\n)");
    }

    #[test]
    fn an_item_goes_with_one_comma_or_with_its_line() {
        check("(A, B)", |list| vec![list.remove(0)], "(B)");
        check("(A, B)", |list| vec![list.remove(1)], "(A)");
        check("(A,)", |list| vec![list.remove(0)], "()");
        check("(\r\n  A, // a\r\n  B,\r\n)", |list| vec![list.remove(0)], "(\r\n  B,\r\n)");
    }
}
