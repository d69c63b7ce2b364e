//! Puts our entry into Codex's TOML file, and leaves its comments and layout.

use toml_edit::{Array, DocumentMut, Item, RawString, Table, TableLike, Value};

use super::entry::{ArgumentEdit, Entry, Merged, Update};
use super::program::SERVER_NAME;

/// How long Codex is told to wait for a call. By default it gives up after a minute or two, and `run_tests` may take
/// ten.
const TOOL_TIMEOUT_SECONDS: i64 = 660;

/// Adds `entry` to `text`, or brings the entry that is there up to date.
pub(super) fn merge(text: &str, entry: &Entry) -> Result<Merged, String> {
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        // The first line says where. The rest is an excerpt of the file, which may hold secrets.
        format!("{}: {}", error.to_string().lines().next().unwrap_or_default(), error.message().trim())
    })?;
    let unedited = document.to_string();
    // In `mcp_servers = { ... }`, our entry has to be an inline table too.
    let is_inline = document.get("mcp_servers").is_some_and(Item::is_inline_table);
    let servers = table_member(document.as_table_mut(), "mcp_servers", false)?;
    let ours = table_member(servers, SERVER_NAME, is_inline)?;

    let mut former_project = None;
    if ours.is_empty() {
        ours.insert("command", toml_edit::value(&entry.command));
        ours.insert("args", toml_edit::value(Array::from_iter(entry.arguments())));
    } else {
        let arguments = ours.get("args").and_then(|items| items.as_array()?.iter().map(Value::as_str).collect());
        let update = entry.update(ours.get("command").and_then(Item::as_str), arguments)?;
        apply(&update, ours);
        former_project = update.former_project;
    }
    ours.entry("tool_timeout_sec").or_insert(toml_edit::value(TOOL_TIMEOUT_SECONDS));

    // The library writes every line end as LF, so the file's own have to be put back. If nothing was edited, the
    // original text is kept to the byte.
    let mut edited = document.to_string();
    if edited == unedited {
        edited = text.to_owned();
    } else if text.contains("\r\n") {
        edited = edited.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    Ok(Merged { text: edited, former_project })
}

fn apply(update: &Update, ours: &mut dyn TableLike) {
    if let Some(command) = &update.command {
        replace(ours.get_mut("command").and_then(Item::as_value_mut), command);
    }
    let Some(arguments) = ours.get_mut("args").and_then(Item::as_array_mut) else { return };
    for edit in &update.arguments {
        match edit {
            ArgumentEdit::Replace { position, text } => replace(arguments.get_mut(*position), text),
            ArgumentEdit::Remove { position } => remove(arguments, *position),
        }
    }
}

/// The table that is the member `name`. It is created if it is missing, as `{ }` if `is_inline`.
fn table_member<'a>(
    table: &'a mut dyn TableLike,
    name: &str,
    is_inline: bool,
) -> Result<&'a mut dyn TableLike, String> {
    let mut empty = Table::new();
    // A table that holds only tables then gets no header of its own.
    empty.set_implicit(true);
    let empty = if is_inline { toml_edit::value(empty.into_inline_table()) } else { Item::Table(empty) };
    table.entry(name).or_insert(empty).as_table_like_mut().ok_or_else(|| format!("{name} is not a table"))
}

/// Replaces a value, and keeps the comments around it.
fn replace(value: Option<&mut Value>, text: &str) {
    let Some(value) = value else { return };
    let comments = value.decor().clone();
    *value = text.into();
    *value.decor_mut() = comments;
}

/// Removes an element, and keeps the comment before it.
///
/// The library counts the comment in `'serve', # why` as the prefix of the element on the next line, so it would be
/// lost with that element. It is handed on to the element that follows, or else to the end of the array.
fn remove(array: &mut Array, position: usize) {
    let removed = array.remove(position);
    let prefix = text_of(removed.decor().prefix());
    if !prefix.contains('#') {
        return;
    }
    match array.get_mut(position) {
        Some(next) => {
            let joined = format!("{prefix}{}", text_of(next.decor().prefix()).trim_start());
            next.decor_mut().set_prefix(joined);
        }
        None => array.set_trailing(format!("{prefix}{}", text_of(Some(array.trailing())).trim_start())),
    }
}

fn text_of(decoration: Option<&RawString>) -> &str {
    decoration.and_then(RawString::as_str).unwrap_or_default()
}
