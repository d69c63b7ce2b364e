//! The tools that change one declaration.

use schemars::JsonSchema;
use serde::Deserialize;

use super::common::OneSymbol;
use super::writing::{WriteOptions, Writer, write_one};
use super::{Call, Effect, Set, Tool};
use crate::edit::operations::{Action, SymbolAction};
use crate::edit::{Draft, rename, safe_delete};
use crate::error::Result;
use crate::navigate::Query;
use crate::navigate::resolve::Target;

#[derive(Deserialize, JsonSchema)]
pub(super) struct WithBody {
    #[serde(flatten)]
    symbol: OneSymbol,
    /// The code: whole declarations, with their signatures. It is indented to fit.
    body: String,
    #[serde(flatten)]
    options: WriteOptions,
}

pub(super) struct ReplaceSymbolBody;

impl Tool for ReplaceSymbolBody {
    const NAME: &str = "replace_symbol_body";
    const SET: Set = Set::Edit;
    const EFFECT: Effect = Effect::Write;
    const IS_CORE: bool = true;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Replace a whole declaration, its signature included, by name. Use it instead of a text edit \
        for a method, class or constant: you need not read the file or quote the old code, and an edit that breaks the \
        syntax, or the build if a server is running, is refused. Attributes, decorators and the doc comment \
        stay unless body brings its own. apply_change undoes it.";

    type Arguments = WithBody;

    async fn call(call: Call, arguments: WithBody) -> Result<String> {
        edit(call, arguments, SymbolAction::Replace, "replace").await
    }
}

pub(super) struct InsertBeforeSymbol;

impl Tool for InsertBeforeSymbol {
    const NAME: &str = "insert_before_symbol";
    const SET: Set = Set::Edit;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Insert code above a declaration and its comments and attributes. It is indented and spaced \
        like its neighbours, and verified as replace_symbol_body is.";

    type Arguments = WithBody;

    async fn call(call: Call, arguments: WithBody) -> Result<String> {
        edit(call, arguments, SymbolAction::InsertBefore, "insert before").await
    }
}

pub(super) struct InsertAfterSymbol;

impl Tool for InsertAfterSymbol {
    const NAME: &str = "insert_after_symbol";
    const SET: Set = Set::Edit;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Insert code below a declaration. It is indented and spaced like its neighbours, and \
        verified as replace_symbol_body is. To add to a type, name its last member.";

    type Arguments = WithBody;

    async fn call(call: Call, arguments: WithBody) -> Result<String> {
        edit(call, arguments, SymbolAction::InsertAfter, "insert after").await
    }
}

async fn edit(call: Call, arguments: WithBody, how: SymbolAction, verb: &str) -> Result<String> {
    let WithBody { symbol: OneSymbol { name_path, relative_path }, body, options } = arguments;
    let title = format!("{verb} {name_path}");
    write_one(call, title, relative_path, Action::Symbol { name_path, how, body }, &options).await
}

pub(super) struct RenameSymbol;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Renaming {
    #[serde(flatten)]
    symbol: OneSymbol,
    /// One identifier.
    new_name: String,
    #[serde(flatten)]
    options: WriteOptions,
}

impl Tool for RenameSymbol {
    const NAME: &str = "rename_symbol";
    const SET: Set = Set::Edit;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Rename a symbol and all of its uses, as the compiler sees them. Use it instead of search and \
        replace: it leaves other things of that name alone. It refuses a name in use, and refuses if some uses cannot be \
        confirmed. It lists where the old name remains, such as in strings and markup. It may wait for a language server.";

    type Arguments = Renaming;

    async fn call(call: Call, Renaming { symbol, new_name, options }: Renaming) -> Result<String> {
        let writer = Writer::begin(call).await?;
        let target = expected(&writer.query, &symbol, &options).await?;
        let draft = rename::plan(&writer.query, target, &new_name).await?;
        writer.finish(draft, &options).await
    }
}

pub(super) struct SafeDeleteSymbol;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Deleting {
    #[serde(flatten)]
    symbol: OneSymbol,
    #[serde(flatten)]
    options: WriteOptions,
}

impl Tool for SafeDeleteSymbol {
    const NAME: &str = "safe_delete_symbol";
    const SET: Set = Set::Edit;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Delete a symbol, with its attributes and doc comment, if the compiler finds no use of it. \
        Otherwise it lists the uses and changes nothing. It may wait for a language server.";

    type Arguments = Deleting;

    async fn call(call: Call, Deleting { symbol, options }: Deleting) -> Result<String> {
        let writer = Writer::begin(call).await?;
        let target = expected(&writer.query, &symbol, &options).await?;
        let draft = safe_delete::plan(&writer.query, target).await?;
        writer.finish(draft, &options).await
    }
}

/// The symbol, if it is named exactly and its file is as expected.
async fn expected(query: &Query, symbol: &OneSymbol, options: &WriteOptions) -> Result<Target> {
    let (target, hash, typed) = (symbol.resolve(query).await?, options.expected_hash.clone(), symbol.name_path.clone());
    query
        .blocking(move |query| {
            target.expect_exactly(&typed)?;
            Draft::new(query.workspace.clone(), String::new()).expect_hash(&target.document().path, hash.as_deref())?;
            Ok(target)
        })
        .await
}
