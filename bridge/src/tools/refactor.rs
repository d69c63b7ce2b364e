//! The C# refactorings, as one tool.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_dotnet::refactor;
use symbridge_dotnet::refactor::{Alteration, NewParameter};
use symbridge_edit::Draft;
use symbridge_workspace::Query;

use super::common::OneSymbol;
use super::symbol_edits::expected;
use super::writing::{WriteOptions, Writer};
use super::{Call, Effect, Set, Tool};

pub(super) struct Refactor;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// What to do.
    operation: Operation,
    /// The method, constructor, type or member.
    #[serde(default)]
    name_path: String,
    /// Its file or folder, if needed. For organize_usings, the files.
    #[serde(default)]
    relative_path: String,
    /// The parameter to add or remove.
    #[serde(default)]
    parameter_name: String,
    /// The new parameter's type.
    #[serde(default)]
    parameter_type: String,
    /// The expression that calls pass for it.
    #[serde(default)]
    argument: String,
    /// Makes it optional.
    #[serde(default)]
    default_value: String,
    /// Its place, from 1. By default as late as it can be.
    #[schemars(range(min = 1))]
    position: Option<usize>,
    /// reorder_parameters: all parameters' names.
    #[serde(default)]
    new_order: Vec<String>,
    /// extract_interface: by default I and the type's name.
    #[serde(default)]
    new_name: String,
    /// extract_interface: only the members with these names.
    #[serde(default)]
    members: Vec<String>,
    /// move_member: the name path of the type that gets it.
    #[serde(default)]
    target_type: String,
    /// The new file, by default named after its type. For move_member, the file of target_type.
    #[serde(default)]
    target_path: String,
    #[serde(flatten)]
    options: WriteOptions,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Operation {
    AddParameter,
    RemoveParameter,
    ReorderParameters,
    AddCancellationToken,
    ExtractInterface,
    MoveType,
    MoveMember,
    OrganizeUsings,
}

impl Tool for Refactor {
    const NAME: &str = "refactor";
    const SET: Set = Set::Refactor;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Make a C# refactoring as one compiled change: a method's parameters, in all its \
        overrides, implementations and calls; an interface from a class; a type to its own file; a member to another \
        type; usings. Where it cannot be sure, it writes nothing and lists the places in the way.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        arguments.check()?;
        let writer = Writer::begin(call).await?;
        let options = arguments.options.clone().compiling();
        let draft = Box::pin(plan(&writer.query.thorough(), arguments)).await?;
        let notes: String =
            draft.notes.iter().map(|note| format!("\n{}", crate::render::draft_notes::note(note))).collect();
        let is_empty = draft.changed().is_empty();
        Ok(writer.finish(draft, &options).await? + if is_empty { &notes } else { "" })
    }
}

async fn plan(query: &Query, arguments: Arguments) -> Result<Draft> {
    let Arguments { operation, name_path, relative_path, target_path, options, .. } = arguments;
    if matches!(operation, Operation::OrganizeUsings) {
        let place = query.workspace.place(&relative_path)?;
        if !place.is_file && options.expected_hash.as_ref().is_some_and(|it| !it.is_empty()) {
            return Err(Code::InvalidArgument.error("expected_hash is one file's. Give that file as relative_path"));
        }
        Draft::new(query.workspace.clone(), String::new())
            .expect_hash(&place.path, options.expected_hash.as_deref())?;
        return refactor::organize_usings(query, place).await;
    }
    let target = expected(query, &OneSymbol { name_path, relative_path }, &options).await?;
    refactor::expect_compiled(query, &target).await?;
    let given = |text: &str| Some(text.trim().to_owned()).filter(|it| !it.is_empty());
    let parameter = NewParameter {
        name: given(&arguments.parameter_name).unwrap_or_else(|| "cancellationToken".into()),
        written_type: arguments.parameter_type.trim().to_owned(),
        default_value: given(&arguments.default_value),
        argument: given(&arguments.argument),
        position: arguments.position,
    };
    let alteration = match operation {
        Operation::AddParameter => Alteration::Add(parameter),
        Operation::AddCancellationToken => Alteration::AddToken(parameter),
        Operation::RemoveParameter => Alteration::Remove(parameter.name),
        Operation::ReorderParameters => Alteration::Reorder(arguments.new_order),
        Operation::ExtractInterface => {
            let name = arguments.new_name.trim().to_owned();
            return refactor::extract_interface(query, target, name, arguments.members, target_path).await;
        }
        Operation::MoveType => return refactor::move_type(query, target, target_path).await,
        Operation::MoveMember | Operation::OrganizeUsings => {
            let named = OneSymbol { name_path: arguments.target_type, relative_path: target_path };
            let destination = named.resolve(query).await?;
            destination.expect_exactly(&named.name_path)?;
            refactor::expect_compiled(query, &destination).await?;
            return refactor::move_member(query, target, destination).await;
        }
    };
    refactor::change_signature(query, target, alteration).await
}

impl Arguments {
    /// An argument that the operation would ignore is as wrong as a missing one.
    fn check(&self) -> Result<()> {
        let (required, optional): (&[&str], &[&str]) = match self.operation {
            Operation::AddParameter => {
                (&["name_path", "parameter_name", "parameter_type"], &["argument", "default_value", "position"])
            }
            Operation::RemoveParameter => (&["name_path", "parameter_name"], &[]),
            Operation::ReorderParameters => (&["name_path", "new_order"], &[]),
            Operation::AddCancellationToken => {
                (&["name_path"], &["parameter_name", "argument", "default_value", "position"])
            }
            Operation::ExtractInterface => (&["name_path"], &["new_name", "members", "target_path"]),
            Operation::MoveType => (&["name_path"], &["target_path"]),
            Operation::MoveMember => (&["name_path", "target_type"], &["target_path"]),
            Operation::OrganizeUsings => (&[], &[]),
        };
        let texts = [
            ("name_path", &self.name_path),
            ("parameter_name", &self.parameter_name),
            ("parameter_type", &self.parameter_type),
            ("argument", &self.argument),
            ("default_value", &self.default_value),
            ("new_name", &self.new_name),
            ("target_type", &self.target_type),
            ("target_path", &self.target_path),
        ];
        let others = [
            ("position", self.position.is_some()),
            ("new_order", !self.new_order.is_empty()),
            ("members", !self.members.is_empty()),
        ];
        for (name, is_given) in texts.map(|(name, text)| (name, !text.trim().is_empty())).into_iter().chain(others) {
            let problem = match (is_given, required.contains(&name)) {
                (false, true) => "is missing",
                (true, false) if !optional.contains(&name) => "does not apply",
                _ => continue,
            };
            let takes = [required, optional, &["relative_path"]].concat().join(", ");
            return Err(Code::InvalidArgument.error(format!("{name} {problem}. This operation takes {takes}")));
        }
        Ok(())
    }
}
