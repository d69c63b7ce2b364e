//! These tools read, list and change memories: Markdown files that an agent writes about a project for later sessions.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};

use super::excerpts::{coverage_of_text, window};
use super::paging::{LIST_BUDGET, Paging, SOURCE_BUDGET, char_budget};
use super::text_edits::NeedleAndReplacement;
use super::writing::check_writable;
use super::{Call, Effect, Set, Tool};
use crate::notes::Memories;
use crate::results::notes::{MemoryChange, MemoryCount, MemoryName, MemoryText};
use crate::results::page::Listing;

#[derive(Deserialize, JsonSchema)]
pub(super) struct OneMemory {
    /// Such as style or api/errors. Names under global/ are shared by all projects.
    memory_name: String,
}

const NAME_ALIASES: &[(&str, &str)] = &[("memory_file_name", "memory_name")];

pub(super) struct ReadMemory;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ReadArguments {
    #[serde(flatten)]
    memory: OneMemory,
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

    type Arguments = ReadArguments;
    type Output = MemoryText;

    async fn call(call: Call, arguments: ReadArguments) -> Result<MemoryText> {
        let name = arguments.memory.memory_name;
        let source = with_memories(&call, move |memories| memories.read(&name)).await?;
        // The schema keeps `start_line` from being 0. A window counts its lines from 0.
        let first_line = arguments.start_line.unwrap_or(1) - 1;
        let lines = first_line..source.lines().count(source.text());
        let budget = char_budget(arguments.max_answer_chars, SOURCE_BUDGET);
        Ok(MemoryText { coverage: coverage_of_text(&source), window: window(&source, lines, budget) })
    }
}

pub(super) struct WriteMemory;

#[derive(Deserialize, JsonSchema)]
pub(super) struct WriteArguments {
    #[serde(flatten)]
    memory: OneMemory,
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

    type Arguments = WriteArguments;
    type Output = MemoryChange;

    async fn call(call: Call, arguments: WriteArguments) -> Result<MemoryChange> {
        let WriteArguments { memory, content, max_chars } = arguments;
        let length = content.chars().count();
        if let Some(max_chars) = max_chars
            && max_chars > 0
            && length as i64 > max_chars
        {
            let message = format!("content has {length} characters, and max_chars is {max_chars}. Shorten it");
            return Err(Code::TooLarge.error(message));
        }
        let question = format!("Write the memory {}?\n\n{content}", memory.memory_name);
        change(call, question, move |memories| memories.write(&memory.memory_name, &content)).await
    }
}

pub(super) struct ListMemories;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListArguments {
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

    type Arguments = ListArguments;
    type Output = Listing<MemoryCount, MemoryName>;

    async fn call(call: Call, arguments: ListArguments) -> Result<Self::Output> {
        let mut names = with_memories(&call, |memories| Ok(memories.names())).await?;
        names.retain(|name| name.starts_with(arguments.topic.trim()));
        let rows: Vec<MemoryName> = names.into_iter().map(|name| MemoryName { name }).collect();
        arguments.paging.request(LIST_BUDGET).list_of(MemoryCount { memories: rows.len() }, &rows)
    }
}

pub(super) struct DeleteMemory;

impl Tool for DeleteMemory {
    const NAME: &str = "delete_memory";
    const SET: Set = Set::Memory;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = NAME_ALIASES;
    const DESCRIPTION: &str = "Delete a memory that is wrong or that the user wants gone.";

    type Arguments = OneMemory;
    type Output = MemoryChange;

    async fn call(call: Call, OneMemory { memory_name }: OneMemory) -> Result<MemoryChange> {
        let question = format!("Delete the memory {memory_name}?");
        change(call, question, move |memories| memories.delete(&memory_name)).await
    }
}

pub(super) struct RenameMemory;

#[derive(Deserialize, JsonSchema)]
pub(super) struct RenameArguments {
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

    type Arguments = RenameArguments;
    type Output = MemoryChange;

    async fn call(call: Call, RenameArguments { old_name, new_name }: RenameArguments) -> Result<MemoryChange> {
        let question = format!("Rename the memory {old_name} to {new_name}?");
        change(call, question, move |memories| memories.rename(&old_name, &new_name)).await
    }
}

pub(super) struct EditMemory;

#[derive(Deserialize, JsonSchema)]
pub(super) struct EditArguments {
    #[serde(flatten)]
    memory: OneMemory,
    #[serde(flatten)]
    text: NeedleAndReplacement,
}

impl Tool for EditMemory {
    const NAME: &str = "edit_memory";
    const SET: Set = Set::Memory;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = NAME_ALIASES;
    const DESCRIPTION: &str = "Replace text in a memory.";

    type Arguments = EditArguments;
    type Output = MemoryChange;

    async fn call(call: Call, arguments: EditArguments) -> Result<MemoryChange> {
        let name = arguments.memory.memory_name;
        let edit = arguments.text.into_replacement();
        let question =
            format!("In the memory {name}, replace\n\n{}\n\nwith this?\n\n{}", edit.needle, edit.replacement);
        change(call, question, move |memories| memories.edit(&name, &edit)).await
    }
}

/// Runs `work` on a thread that may block. It works without an active project, since global memories need none.
pub(super) async fn with_memories<T: Send + 'static>(
    call: &Call,
    work: impl FnOnce(&Memories<'_>) -> Result<T> + Send + 'static,
) -> Result<T> {
    let machine = call.client.app.machine.clone();
    let workspace = if call.root.is_some() { Some(call.workspace()?) } else { None };
    tokio::task::spawn_blocking(move || work(&Memories::new(&machine.folders, workspace))).await?
}

/// Runs `work` if the project may be written to, and the user agrees to `question` where that is needed.
async fn change(
    call: Call,
    question: String,
    work: impl FnOnce(&Memories<'_>) -> Result<MemoryChange> + Send + 'static,
) -> Result<MemoryChange> {
    if call.root.is_some() {
        check_writable(&call.workspace()?.settings())?;
    }
    call.require_consent(|| question)?;
    with_memories(&call, work).await
}
