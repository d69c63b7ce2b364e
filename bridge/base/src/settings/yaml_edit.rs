//! Sets one list in a YAML text and leaves every other line as it is.

use serde_json::Value;

use super::read_yaml;

/// `text` with `items` under the nested `keys`. `None` if its layout defeats a line-wise edit,
/// which is found out by reading the result back.
pub(super) fn with_list(text: &str, keys: &[&str], items: &[impl Clone + Into<Value>]) -> Option<String> {
    let items: Vec<Value> = items.iter().cloned().map(Into::into).collect();
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
    if let Some(last) = lines.last_mut().filter(|last| !last.ends_with('\n')) {
        last.push_str(newline);
    }
    let mut expected = read_yaml(text).ok()?;
    let (mut block, mut indent) = (0..lines.len(), 0);
    for (level, key) in keys.iter().enumerate() {
        indent = lines[block.clone()].iter().find_map(|line| indentation(line)).unwrap_or(indent);
        let is_key =
            |line: &String| indentation(line) == Some(indent) && line.trim_start().starts_with(&format!("{key}:"));
        let at = lines[block.clone()].iter().position(is_key).map(|at| block.start + at).unwrap_or_else(|| {
            lines.insert(block.end, format!("{:indent$}{key}:{newline}", ""));
            block.end
        });
        block = at + 1..end_of_value(&lines, at, indent);
        if level + 1 == keys.len() {
            let comment =
                lines[at].split_once(" #").map(|(_, comment)| format!(" #{}", comment.trim_end())).unwrap_or_default();
            // JSON is YAML, and quotes any file name safely.
            let is_tall = items.iter().any(Value::is_object);
            let inline = if is_tall { String::new() } else { format!(" {}", Value::from(&items[..])) };
            lines[at] = format!("{:indent$}{key}:{inline}{comment}{newline}", "");
            let old = keys.iter().fold(&expected, |value, key| &value[key]).as_array().map_or(&[][..], Vec::as_slice);
            let rows = rows(&lines[block.clone()], old, if is_tall { &items } else { &[] }, indent + 2, newline);
            lines.splice(block.clone(), rows);
        }
        indent += 2;
    }
    let edited = lines.concat();
    let slot = keys
        .iter()
        .try_fold(&mut expected, |value, key| (value.is_null() || value.is_object()).then(|| &mut value[key]))?;
    *slot = items.into();
    (read_yaml(&edited).ok()? == expected).then_some(edited)
}

/// `block`, which held `old`, with a row for each of `items`. Comments, and the lines of items that stay, are kept.
fn rows(block: &[String], old: &[Value], items: &[Value], indent: usize, newline: &str) -> Vec<String> {
    let dash = |line: &String| indentation(line).filter(|_| line.trim_start().starts_with('-'));
    let indent = block.iter().find_map(dash).unwrap_or(indent);
    let row = |item: &Value| format!("{:indent$}- {item}{newline}", "");
    let (mut old, mut items, mut is_kept, mut rows) = (old.iter(), items, false, Vec::new());
    for line in block {
        if dash(line) == Some(indent) {
            let at = old.next().and_then(|item| items.iter().position(|it| it == item));
            rows.extend(items[..at.unwrap_or(0)].iter().map(row));
            (items, is_kept) = (&items[at.map_or(0, |at| at + 1)..], at.is_some());
        }
        rows.extend((is_kept || indentation(line).is_none()).then(|| line.clone()));
    }
    rows.into_iter().chain(items.iter().map(row)).collect()
}

/// `None` for blank lines and comments.
fn indentation(line: &str) -> Option<usize> {
    let content = line.trim_start();
    (!content.is_empty() && !content.starts_with('#')).then(|| line.len() - content.len())
}

/// One past the last line of the value whose key is on line `at`. List items may stand level with it.
fn end_of_value(lines: &[String], at: usize, indent: usize) -> usize {
    let content =
        lines.iter().enumerate().skip(at + 1).filter_map(|(number, line)| Some((number, indentation(line)?, line)));
    let inside =
        content.take_while(|(_, own, line)| *own > indent || *own == indent && line.trim_start().starts_with('-'));
    inside.last().map_or(at, |(number, ..)| number) + 1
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
