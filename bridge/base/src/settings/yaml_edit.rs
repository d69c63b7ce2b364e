//! This module sets one list in a YAML text, and leaves every other line as it is.

use std::ops::Range;

use serde_json::Value;

use super::yaml::read_yaml;

/// How much deeper than its key a value is indented, where the text does not show that.
const INDENT_STEP: usize = 2;

/// Returns `text` with `items` under the nested `keys`.
///
/// The edit works line by line. Some layouts defeat that, so the result is read back, and is `None` unless it differs
/// from `text` in exactly the intended way.
pub(super) fn with_list(text: &str, keys: &[&str], items: &[impl Clone + Into<Value>]) -> Option<String> {
    let items: Vec<Value> = items.iter().cloned().map(Into::into).collect();
    // The change is first made to the parsed value, which gives what the edited text must read back as.
    let mut expected = read_yaml(text).ok()?;
    let old_value = std::mem::replace(value_at(&mut expected, keys)?, items.clone().into());
    let old_items = old_value.as_array().map(Vec::as_slice).unwrap_or_default();

    let mut lines = Lines::of(text);
    let entry = lines.find_or_add(keys)?;
    lines.set_list(&entry, keys.last()?, old_items, &items);

    let edited = lines.lines.concat();
    if read_yaml(&edited).ok()? == expected { Some(edited) } else { None }
}

/// Returns the value under the nested `keys`, which is added if need be. It is `None` if something else is in the way.
fn value_at<'a>(mut value: &'a mut Value, keys: &[&str]) -> Option<&'a mut Value> {
    for key in keys {
        if !value.is_null() && !value.is_object() {
            return None;
        }
        value = &mut value[key];
    }
    Some(value)
}

/// A text that is being edited. Every line has its line end.
struct Lines {
    lines: Vec<String>,
    newline: &'static str,
}

/// Where a key and its value are written.
struct Entry {
    key_line: usize,
    /// The indentation of the key.
    indent: usize,
    /// The lines below the key that belong to its value.
    value_lines: Range<usize>,
}

impl Lines {
    fn of(text: &str) -> Self {
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
        if let Some(last) = lines.last_mut()
            && !last.ends_with('\n')
        {
            last.push_str(newline);
        }
        Self { lines, newline }
    }

    /// Returns the entry of the last of the nested `keys`. A key that is missing is added at the end of its block.
    fn find_or_add(&mut self, keys: &[&str]) -> Option<Entry> {
        let mut entry = None;
        let mut block = 0..self.lines.len();
        let mut usual_indent = 0;
        for key in keys {
            // The keys of a block are indented as its first line is. An empty block has no line to go by.
            let indent = self.lines[block.clone()].iter().find_map(|line| indentation(line)).unwrap_or(usual_indent);
            let start = format!("{key}:");
            let is_key = |line: &String| indentation(line) == Some(indent) && line.trim_start().starts_with(&start);
            let key_line = match self.lines[block.clone()].iter().position(is_key) {
                Some(offset) => block.start + offset,
                None => {
                    self.lines.insert(block.end, format!("{:indent$}{start}{}", "", self.newline));
                    block.end
                }
            };
            block = key_line + 1..self.end_of_value(key_line, indent);
            usual_indent = indent + INDENT_STEP;
            entry = Some(Entry { key_line, indent, value_lines: block.clone() });
        }
        entry
    }

    /// Returns one past the last line of the value whose key is on `key_line`.
    fn end_of_value(&self, key_line: usize, key_indent: usize) -> usize {
        let mut end = key_line + 1;
        for (number, line) in self.lines.iter().enumerate().skip(key_line + 1) {
            let Some(indent) = indentation(line) else { continue };
            // The items of a list may stand level with their key.
            if indent <= key_indent && item_indentation(line) != Some(key_indent) {
                break;
            }
            end = number + 1;
        }
        end
    }

    /// Replaces the value of `entry`. Plain items go on the key's line, and mappings each on a line below it.
    ///
    /// Items are written as JSON, which is YAML too and quotes any file name safely.
    fn set_list(&mut self, entry: &Entry, key: &str, old_items: &[Value], items: &[Value]) {
        let has_mappings = items.iter().any(Value::is_object);
        let inline = if has_mappings { String::new() } else { format!(" {}", Value::from(items)) };
        let comment = match self.lines[entry.key_line].split_once(" #") {
            Some((_, comment)) => format!(" #{}", comment.trim_end()),
            None => String::new(),
        };
        let indent = entry.indent;
        self.lines[entry.key_line] = format!("{:indent$}{key}:{inline}{comment}{}", "", self.newline);

        // Plain items are on the key's line already, and then only the comments below it are kept.
        let rows = self.rows_for(entry, old_items, if has_mappings { items } else { &[] });
        self.lines.splice(entry.value_lines.clone(), rows);
    }

    /// Returns the lines below the key of `entry`, which held `old_items`, with a row for each of `items`.
    ///
    /// Comments are kept, and so are the lines of the items that stay.
    fn rows_for(&self, entry: &Entry, old_items: &[Value], items: &[Value]) -> Vec<String> {
        let block = &self.lines[entry.value_lines.clone()];
        let indent = block.iter().find_map(|line| item_indentation(line)).unwrap_or(entry.indent + INDENT_STEP);
        let new_row = |item: &Value| format!("{:indent$}- {item}{}", "", self.newline);

        let mut rows = Vec::new();
        // The lines that begin with `-` and `old_items` are in the same order, so the two are gone through in step. An
        // old item stays if it is among the `items` that have no row yet.
        let mut old_items = old_items.iter();
        let mut unwritten = items;
        let mut is_in_kept_item = false;
        for line in block {
            let begins_old_item = item_indentation(line) == Some(indent);
            if begins_old_item {
                let kept_at = old_items.next().and_then(|old| unwritten.iter().position(|item| item == old));
                is_in_kept_item = kept_at.is_some();
                if let Some(position) = kept_at {
                    // The items before the one that stays are new.
                    rows.extend(unwritten[..position].iter().map(new_row));
                    unwritten = &unwritten[position + 1..];
                }
            }
            let is_blank_or_comment = indentation(line).is_none();
            if is_in_kept_item || is_blank_or_comment {
                rows.push(line.clone());
            }
        }
        rows.extend(unwritten.iter().map(new_row));
        rows
    }
}

/// Returns how far a line is indented. It is `None` for blank lines and comments.
fn indentation(line: &str) -> Option<usize> {
    let content = line.trim_start();
    if content.is_empty() || content.starts_with('#') { None } else { Some(line.len() - content.len()) }
}

/// As [`indentation`], but only for a line that begins an item of a list.
fn item_indentation(line: &str) -> Option<usize> {
    if line.trim_start().starts_with('-') { indentation(line) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(text: &str) -> Option<String> {
        with_list(text, &["csharp", "scope", "solutions"], &["a: b.sln"])
    }

    #[test]
    fn missing_keys_are_added_and_line_ends_kept() {
        let expected = "# mine\r\nname: x\r\ncsharp:\r\n  scope:\r\n    solutions: [\"a: b.sln\"]\r\n";
        assert_eq!(set("# mine\r\nname: x").unwrap(), expected);
    }

    #[test]
    fn an_old_list_is_replaced_and_its_neighbours_stay() {
        let text = "csharp:\n    scope:\n        solutions: # why\n        # note\n        - Old.sln\n        other: 1\n\nlast: 2\n";
        let expected = "csharp:\n    scope:\n        solutions: [\"a: b.sln\"] # why\n        # note\n        other: 1\n\nlast: 2\n";
        assert_eq!(set(text).unwrap(), expected);
    }

    #[test]
    fn items_that_stay_keep_their_own_lines() {
        let text = "all:\n- { a: 1 } # why\n# note\n- a: 2\n  b: 2\n- a: 3\n  b: 3\n";
        let items = serde_json::json!([{ "a": 1 }, { "a": 3, "b": 3 }, { "a": 4 }]);
        let expected = "all:\n- { a: 1 } # why\n# note\n- a: 3\n  b: 3\n- {\"a\":4}\n";
        assert_eq!(with_list(text, &["all"], items.as_array().unwrap()).unwrap(), expected);
    }

    #[test]
    fn a_layout_that_cannot_be_edited_safely_is_left_alone() {
        assert_eq!(set("csharp: { scope: { solutions: [Old.sln] }, other: 1 }\n"), None);
        assert_eq!(set("csharp: 3\n"), None);
    }
}
