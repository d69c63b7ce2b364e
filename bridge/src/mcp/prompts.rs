//! Prompts for common jobs. Each is offered only with all of the tools that it names.

use rmcp::ErrorData;
use rmcp::model::{GetPromptResult, JsonObject, Prompt, PromptArgument, PromptMessage, Role};

use crate::tool_set::ToolSet;
use crate::tools;

/// The definition of one prompt.
struct Recipe {
    name: &'static str,
    description: &'static str,
    arguments: &'static [Parameter],
    /// The prompt, with `{name}` where the value of an argument goes.
    text: &'static str,
}

struct Parameter {
    name: &'static str,
    description: &'static str,
    /// A parameter without a default is required.
    default: Option<&'static str>,
}

const RECIPES: [Recipe; 4] = [
    Recipe {
        name: "explore",
        description: "Explain how a part of this repository is built",
        arguments: &[Parameter {
            name: "path",
            description: "A folder or file; by default the whole repository",
            default: Some("."),
        }],
        text: "Explain how `{path}` is built. Begin with get_symbols_overview of it, and go down only where it matters. Read \
            the few central declarations with find_symbol and include_body, not whole files. Tell me its main types, how a \
            typical call passes through them, and where to begin reading, each with file and line.",
    },
    Recipe {
        name: "trace",
        description: "Show how a symbol is reached and what it reaches",
        arguments: &[Parameter {
            name: "symbol",
            description: "A name path, such as OrderService/Find",
            default: None,
        }],
        text: "Trace `{symbol}`. Read it with get_symbol_info, follow its callers and callees with get_call_graph, and go \
            through interfaces and overrides with find_implementations. Tell me the paths from the entry points to it. If an \
            answer is partial, say which places were not confirmed.",
    },
    Recipe {
        name: "change_signature",
        description: "Change a signature together with all of its callers",
        arguments: &[
            Parameter { name: "symbol", description: "A name path, such as OrderService/Find", default: None },
            Parameter { name: "change", description: "What is to change", default: None },
        ],
        text: "Change the signature of `{symbol}`: {change}\nGet its uses from find_referencing_symbols, the unverified ones \
            too, and its overrides from find_implementations. Change them all in one call of apply_edits with verify=compile. \
            If that is refused, correct the edits instead of allowing errors.",
    },
    Recipe {
        name: "fix_errors",
        description: "Make the code compile",
        arguments: &[Parameter {
            name: "path",
            description: "A folder or file; by default the whole repository",
            default: Some("."),
        }],
        text: "Make `{path}` compile. Run check_compilation on it and take the first errors first, since later ones often \
            follow from them. Look up what an error names with get_symbol_info, and fix the cause with replace_symbol_body or \
            apply_edits. Go on until the verdict is clean; unknown is not clean.",
    },
];

pub(super) fn list(tools: &ToolSet) -> Vec<Prompt> {
    let mut prompts = Vec::new();
    for recipe in RECIPES.iter().filter(|recipe| recipe.is_usable_with(tools)) {
        let arguments = recipe.arguments.iter().map(Parameter::describe).collect();
        prompts.push(Prompt::new(recipe.name, Some(recipe.description), Some(arguments)));
    }
    prompts
}

pub(super) fn get(tools: &ToolSet, name: &str, given: &JsonObject) -> Result<GetPromptResult, ErrorData> {
    let Some(recipe) = RECIPES.iter().find(|recipe| recipe.name == name && recipe.is_usable_with(tools)) else {
        return Err(ErrorData::invalid_params(format!("there is no prompt {name:?}"), None));
    };
    let message = PromptMessage::new_text(Role::User, recipe.filled_in(given)?);
    Ok(GetPromptResult::new(vec![message]).with_description(recipe.description))
}

impl Recipe {
    /// Whether the client has every tool that the text names.
    fn is_usable_with(&self, offered: &ToolSet) -> bool {
        let mut named_tools = self.text.split([' ', ',', '.']).filter(|word| tools::find(word).is_ok());
        named_tools.all(|tool| offered.has(tool))
    }

    fn filled_in(&self, given: &JsonObject) -> Result<String, ErrorData> {
        let mut text = String::new();
        // The text is gone through once, so that braces in a value stay as they are. Every second part is a name.
        for (position, part) in self.text.split(['{', '}']).enumerate() {
            let parameter = self.arguments.iter().find(|parameter| parameter.name == part);
            match parameter {
                Some(parameter) if position % 2 == 1 => {
                    let missing =
                        || ErrorData::invalid_params(format!("{} needs the argument {part}", self.name), None);
                    text += parameter.value_in(given).ok_or_else(missing)?;
                }
                _ => text += part,
            }
        }
        Ok(text)
    }
}

impl Parameter {
    fn describe(&self) -> PromptArgument {
        PromptArgument::new(self.name).with_description(self.description).with_required(self.default.is_none())
    }

    fn value_in<'a>(&self, given: &'a JsonObject) -> Option<&'a str> {
        let value = given.get(self.name).and_then(|value| value.as_str()).unwrap_or_default().trim();
        if value.is_empty() { self.default } else { Some(value) }
    }
}
