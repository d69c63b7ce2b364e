//! Puts our entry into Codex's TOML file, and leaves its comments and layout.

use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value};

use super::SERVER_NAME;
use super::entry::Entry;

/// Codex gives up on a call after a minute or two, and `run_tests` may take ten.
const TOOL_TIMEOUT_SECONDS: i64 = 660;

/// Also the project that the entry was for, if that changes.
pub(super) fn merged(text: &str, entry: &Entry) -> Result<(String, Option<String>), String> {
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        format!("{}: {}", error.to_string().lines().next().unwrap_or_default(), error.message().trim())
    })?;
    let unedited = document.to_string();
    let is_inline = document.get("mcp_servers").is_some_and(Item::is_inline_table);
    let ours = member(member(document.as_table_mut(), "mcp_servers", false)?, SERVER_NAME, is_inline)?;
    let former_project = if ours.is_empty() {
        ours.insert("command", toml_edit::value(&entry.command));
        ours.insert("args", toml_edit::value(Array::from_iter(entry.arguments())));
        None
    } else {
        let arguments = ours.get("args").and_then(|all| all.as_array()?.iter().map(Value::as_str).collect());
        let update = entry.update(ours.get("command").and_then(Item::as_str), arguments)?;
        if let Some(text) = update.command {
            set(ours.get_mut("command").and_then(Item::as_value_mut), text);
        }
        if let Some(arguments) = ours.get_mut("args").and_then(Item::as_array_mut) {
            for (at, text) in update.arguments {
                match text {
                    Some(text) => set(arguments.get_mut(at), text),
                    None => remove(arguments, at),
                }
            }
        }
        update.former_project
    };
    ours.entry("tool_timeout_sec").or_insert(toml_edit::value(TOOL_TIMEOUT_SECONDS));
    // The library writes every line end as LF.
    let text = match document.to_string() {
        same if same == unedited => text.to_owned(),
        edited if text.contains("\r\n") => edited.replace("\r\n", "\n").replace('\n', "\r\n"),
        edited => edited,
    };
    Ok((text, former_project))
}

fn member<'a>(table: &'a mut dyn TableLike, name: &str, is_inline: bool) -> Result<&'a mut dyn TableLike, String> {
    let mut new = Table::new();
    new.set_implicit(true);
    let new = if is_inline { toml_edit::value(new.into_inline_table()) } else { Item::Table(new) };
    table.entry(name).or_insert(new).as_table_like_mut().ok_or_else(|| format!("{name} is not a table"))
}

fn set(old: Option<&mut Value>, text: String) {
    if let Some(old) = old {
        // That holds the comments around it.
        let decor = old.decor().clone();
        *old = text.into();
        *old.decor_mut() = decor;
    }
}

/// A comment after the value before is part of this one's prefix, and is handed on.
fn remove(array: &mut Array, at: usize) {
    let removed = array.remove(at);
    let Some(comment) = removed.decor().prefix().and_then(|it| it.as_str()).filter(|it| it.contains('#')) else {
        return;
    };
    match array.get_mut(at) {
        Some(next) => {
            let own = next.decor().prefix().and_then(|it| it.as_str()).unwrap_or_default().to_owned();
            next.decor_mut().set_prefix(format!("{comment}{}", own.trim_start()));
        }
        None => array.set_trailing(format!("{comment}{}", array.trailing().as_str().unwrap_or_default().trim_start())),
    }
}
