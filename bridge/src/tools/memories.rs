//! The tools that read and write memories.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::rows::Row;
use symbridge_cache::text::UNKNOWN_ENCODING;

use super::text_edits::NeedleAndReplacement;
use super::writing::check_writable;
use super::{Call, Effect, Set, Tool};
use crate::notes::Memories;
use crate::render::lines::window;
use crate::render::page::{LIST_BUDGET, Paging, SOURCE_BUDGET};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Named {
    /// Such as style or api/errors. Names under global/ are shared by all projects.
    memory_name: String,
}

const NAME_ALIASES: &[(&str, &str)] = &[("memory_file_name", "memory_name")];

pub(super) struct ReadMemory;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ToRead {
    #[serde(flatten)]
    memory: Named,
    /// The line to begin with.
    #[schemars(range(min = 1))]
    start_line: Option<u32>,
    /// Default 30000.
    #[schemars(range(min = -1))]
    max_answer_chars: Option<i64>,
}

impl Tool for ReadMemory {
    const NAME: &str = "read_memory";
    const SET: Set = Set::Memory;
    const EFFECT: Effect = Effect::Read;
    const IS_VERBATIM: bool = true;
    const ALIASES: &[(&str, &str)] = NAME_ALIASES;
    const DESCRIPTION: &str = "Read a memory: something written down about this project for later sessions. Read those whose \
        names bear on your task.";

    type Arguments = ToRead;
    type Output = String;

    async fn call(call: Call, ToRead { memory, start_line, max_answer_chars }: ToRead) -> Result<String> {
        let source = with_memories(&call, move |all| all.read(&memory.memory_name)).await?;
        let budget = Paging { max_answer_chars, ..Paging::default() }.budget(SOURCE_BUDGET);
        let (text, _) = window(&source, start_line.unwrap_or(1) - 1..source.lines().count(source.text()), budget);
        Ok(if source.is_encoding_known() { text } else { format!("(partial: it is {UNKNOWN_ENCODING})\n{text}") })
    }
}

pub(super) struct WriteMemory;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ToWrite {
    #[serde(flatten)]
    memory: Named,
    /// Markdown. It replaces a memory of that name.
    content: String,
    /// Refuse content that is longer; -1 is no limit.
    #[schemars(range(min = -1))]
    max_chars: Option<i64>,
}

impl Tool for WriteMemory {
    const NAME: &str = "write_memory";
    const SET: Set = Set::Memory;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = NAME_ALIASES;
    const DESCRIPTION: &str =
        "Write down something about this project that later sessions would otherwise have to find out again.";

    type Arguments = ToWrite;
    type Output = String;

    async fn call(
        call: Call,
        ToWrite { memory: Named { memory_name }, content, max_chars }: ToWrite,
    ) -> Result<String> {
        let length = content.chars().count();
        if let Some(most) = max_chars.filter(|&most| most > 0 && length as i64 > most) {
            return Err(
                Code::TooLarge.error(format!("content has {length} characters, and max_chars is {most}. Shorten it"))
            );
        }
        let question = format!("Write the memory {memory_name}?\n\n{content}");
        change(call, question, move |all| all.write(&memory_name, &content)).await
    }
}

pub(super) struct ListMemories;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Topic {
    /// Only names that begin with this.
    #[serde(default)]
    topic: String,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for ListMemories {
    const NAME: &str = "list_memories";
    const SET: Set = Set::Memory;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "List the names of this project's memories, and of the global ones.";

    type Arguments = Topic;
    type Output = String;

    async fn call(call: Call, Topic { topic, paging }: Topic) -> Result<String> {
        let mut names = with_memories(&call, |all| Ok(all.names())).await?;
        names.retain(|name| name.starts_with(topic.trim()));
        let header = format!("{} {}", names.len(), if names.len() == 1 { "memory" } else { "memories" });
        let row = |at: usize| Ok(Row::plain(names[at].clone()));
        Ok(paging.page(&header, names.len(), paging.budget(LIST_BUDGET), row)?.text)
    }
}

pub(super) struct DeleteMemory;

impl Tool for DeleteMemory {
    const NAME: &str = "delete_memory";
    const SET: Set = Set::Memory;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = NAME_ALIASES;
    const DESCRIPTION: &str = "Delete a memory that is wrong or that the user wants gone.";

    type Arguments = Named;
    type Output = String;

    async fn call(call: Call, Named { memory_name }: Named) -> Result<String> {
        change(call, format!("Delete the memory {memory_name}?"), move |all| all.delete(&memory_name)).await
    }
}

pub(super) struct RenameMemory;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Names {
    /// The memory's name.
    old_name: String,
    /// One that is not in use.
    new_name: String,
}

impl Tool for RenameMemory {
    const NAME: &str = "rename_memory";
    const SET: Set = Set::Memory;
    const EFFECT: Effect = Effect::Write;
    const DESCRIPTION: &str = "Rename a memory, or move it into or out of global/.";

    type Arguments = Names;
    type Output = String;

    async fn call(call: Call, Names { old_name, new_name }: Names) -> Result<String> {
        change(call, format!("Rename the memory {old_name} to {new_name}?"), move |all| {
            all.rename(&old_name, &new_name)
        })
        .await
    }
}

pub(super) struct EditMemory;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ToEdit {
    #[serde(flatten)]
    memory: Named,
    #[serde(flatten)]
    text: NeedleAndReplacement,
}

impl Tool for EditMemory {
    const NAME: &str = "edit_memory";
    const SET: Set = Set::Memory;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = NAME_ALIASES;
    const DESCRIPTION: &str = "Replace text in a memory.";

    type Arguments = ToEdit;
    type Output = String;

    async fn call(call: Call, ToEdit { memory: Named { memory_name }, text }: ToEdit) -> Result<String> {
        let text = text.into_replacement();
        let question =
            format!("In the memory {memory_name}, replace\n\n{}\n\nwith this?\n\n{}", text.needle, text.replacement);
        change(call, question, move |all| all.edit(&memory_name, &text)).await
    }
}

/// Global memories need no project.
pub(super) async fn with_memories<T: Send + 'static>(
    call: &Call,
    work: impl FnOnce(&Memories<'_>) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (machine, workspace) =
        (call.client.app.machine.clone(), call.root.as_ref().map(|_| call.workspace()).transpose()?);
    tokio::task::spawn_blocking(move || work(&Memories::new(&machine.folders, workspace))).await?
}

async fn change(
    call: Call,
    question: String,
    work: impl FnOnce(&Memories<'_>) -> Result<String> + Send + 'static,
) -> Result<String> {
    call.root.iter().try_for_each(|_| check_writable(&call.workspace()?.settings()))?;
    call.require_consent(|| question)?;
    with_memories(&call, work).await
}
