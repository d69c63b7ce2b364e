//! Puts our entry into Codex's TOML file, and leaves its comments and layout.

use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value};

use super::{Entry, SERVER_NAME};

pub(super) fn merged(text: &str, entry: &Entry) -> Result<String, String> {
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        format!("{}: {}", error.to_string().lines().next().unwrap_or_default(), error.message().trim())
    })?;
    let unedited = document.to_string();
    let is_inline = document.get("mcp_servers").is_some_and(Item::is_inline_table);
    let ours = member(member(document.as_table_mut(), "mcp_servers", false)?, SERVER_NAME, is_inline)?;
    let present = ours.get("args").and_then(Item::as_array);
    let present: Option<Vec<String>> =
        present.and_then(|all| all.iter().map(|it| Some(it.as_str()?.to_owned())).collect());
    let arguments = entry.arguments(present.clone());
    if ours.get("command").and_then(Item::as_str) != Some(&entry.command) {
        set(ours, "command", entry.command.as_str().into());
    }
    if present.as_ref() != Some(&arguments) {
        set(ours, "args", Array::from_iter(arguments).into());
    }
    // The library writes every line end as LF.
    Ok(match document.to_string() {
        same if same == unedited => text.to_owned(),
        edited if text.contains("\r\n") => edited.replace("\r\n", "\n").replace('\n', "\r\n"),
        edited => edited,
    })
}

fn member<'a>(table: &'a mut dyn TableLike, name: &str, is_inline: bool) -> Result<&'a mut dyn TableLike, String> {
    let mut new = Table::new();
    new.set_implicit(true);
    let new = if is_inline { toml_edit::value(new.into_inline_table()) } else { Item::Table(new) };
    table.entry(name).or_insert(new).as_table_like_mut().ok_or_else(|| format!("{name} is not a table"))
}

fn set(table: &mut dyn TableLike, name: &str, mut value: Value) {
    match table.get_mut(name).and_then(Item::as_value_mut) {
        Some(old) => {
            // That holds the comment after it.
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(name, Item::Value(value))),
    }
}
