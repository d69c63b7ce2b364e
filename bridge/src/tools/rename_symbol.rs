//! Defines `rename_symbol`, which renames a declaration, a parameter or a local variable.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_edit::rename;
use symbridge_navigate::info::{self, describe_name, name_on_line};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_refactor::locals;
use symbridge_workspace::Query;

use super::common::OneSymbol;
use super::symbol_edits::resolve_for_edit;
use super::writing::{WriteOptions, Writer};
use super::{Call, Effect, Set, Tool};
use crate::results::changes::WriteResult;

pub(super) struct RenameSymbol;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// Such as Class/Method or function/parameter. With line, the name there.
    #[serde(default)]
    name_path: String,
    /// Its file or folder, if needed.
    #[serde(default)]
    relative_path: String,
    /// Where the name stands.
    #[schemars(range(min = 1))]
    line: Option<u32>,
    /// Within the name.
    #[schemars(range(min = 1))]
    column: Option<u32>,
    /// One identifier.
    new_name: String,
    #[serde(flatten)]
    options: WriteOptions,
}

/// What is to be renamed.
enum Named {
    Symbol(Target),
    /// A parameter or a local variable, by the place that declares it.
    Local(Site),
}

impl Tool for RenameSymbol {
    const NAME: &str = "rename_symbol";
    const SET: Set = Set::Edit;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Rename a symbol, parameter or local and its uses by the compiler, leaving namesakes \
        alone. Refuses a clash or unconfirmed uses, and lists where the old name remains.";

    type Arguments = Arguments;
    type Output = WriteResult;

    async fn call(call: Call, arguments: Arguments) -> Result<WriteResult> {
        if arguments.line.is_none() && (arguments.name_path.trim().is_empty() || arguments.column.is_some()) {
            return Err(
                Code::InvalidArgument.error("no symbol is named. Give name_path, or a file as relative_path with line")
            );
        }
        let writer = Writer::begin(call).await?;
        let query = &writer.query;
        let named = match arguments.line {
            Some(line) => by_position(query, &arguments, line).await?,
            None => by_name(query, &arguments).await?,
        };
        let draft = match named {
            Named::Symbol(target) => Box::pin(rename::plan(query, target, &arguments.new_name)).await?,
            Named::Local(site) => Box::pin(locals::plan(query, site, &arguments.new_name)).await?,
        };
        writer.finish(draft, &arguments.options).await
    }
}

/// A name path that is no symbol's may still be that of a function, followed by one of its parameters or locals.
async fn by_name(query: &Query, arguments: &Arguments) -> Result<Named> {
    let symbol =
        |name_path: &str| OneSymbol { name_path: name_path.to_owned(), relative_path: arguments.relative_path.clone() };
    let not_found = match resolve_for_edit(query, &symbol(&arguments.name_path), &arguments.options).await {
        Err(error) if error.code == Code::NotFound => error,
        found => return found.map(Named::Symbol),
    };
    let Some((function_path, name)) = arguments.name_path.trim().rsplit_once('/') else { return Err(not_found) };
    let function = match resolve_for_edit(query, &symbol(function_path), &arguments.options).await {
        Ok(function) if !function.symbol().kind.has_members() => function,
        Err(error) if matches!(error.code, Code::Ambiguous | Code::Conflict) => return Err(error),
        _ => return Err(not_found),
    };
    match locals::declared_in(query, &function, name).await? {
        Some(site) => Ok(Named::Local(site)),
        None => Err(Code::NotFound
            .error(format!("{} has no parameter or local {name}. Correct the name", function.name_path()))),
    }
}

async fn by_position(query: &Query, arguments: &Arguments, line: u32) -> Result<Named> {
    let place = query.workspace.place(&arguments.relative_path)?;
    if !place.is_file {
        return Err(Code::InvalidArgument.error("line is one of a file. Give that file as relative_path"));
    }
    arguments.options.check_hash(query, &place.path)?;
    let document = query.workspace.read(&place.path)?;
    let wanted = arguments.name_path.trim().rsplit('/').next().filter(|name| !name.is_empty());
    let site = Site::at(&document, name_on_line(&document, line, arguments.column, wanted)?.start);
    if site.is_declaration {
        return Ok(Named::Symbol(query.blocking(move |query| Target::around(query, &site)).await?));
    }

    match describe_name(query, &site).await??.map(|meaning| meaning.subject) {
        Some(info::Subject::Symbol(target)) => Ok(Named::Symbol(target)),
        Some(info::Subject::Local(declaration)) => Ok(Named::Local(declaration)),
        Some(info::Subject::External { place, .. }) => {
            Err(Code::Refused.error(format!("that name is declared outside the project, in {place}. Give another")))
        }
        // Some servers give no definition for the very place that declares a local.
        _ => Ok(Named::Local(site)),
    }
}
