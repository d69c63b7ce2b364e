//! What the agent is told when it connects. It names only tools that it has.

use crate::tool_set::ToolSet;

const OPENING: &str =
    "symbridge gives a compiler's view of this repository. Prefer it to grep and to reading whole files:";

/// One line of the instructions.
struct Advice {
    /// What the agent may want.
    need: &'static str,
    /// The tools that meet the need. The line is left out if the client has none of them.
    tools: &'static [&'static str],
    /// The text that follows the tools' names, with its own leading punctuation.
    more: &'static str,
}

const ADVICE: &[Advice] = &[
    Advice {
        need: "Where is X declared, what is its signature or code?",
        tools: &["find_symbol"],
        more: ". Milliseconds, and no hits in comments, strings or call sites. include_body=true gives just that declaration",
    },
    Advice {
        need: "What is in this file, folder or repository?",
        tools: &["get_symbols_overview"],
        more: ": signatures and line ranges for a fraction of the tokens. Start with \".\" in a new repository",
    },
    Advice {
        need: "Who uses X?",
        tools: &["find_referencing_symbols"],
        more: ". It tells overloads and same-named symbols apart and follows aliases, which grep cannot. The first call starts a \
         language server; mode=syntax answers at once by name",
    },
    Advice {
        need: "What implements this, who calls it, what does it derive from?",
        tools: &["find_implementations", "get_call_graph", "get_type_hierarchy"],
        more: "",
    },
    Advice { need: "What is this name on this line, or this library symbol?", tools: &["get_symbol_info"], more: "" },
    Advice {
        need: "To change code:",
        tools: &["replace_symbol_body", "insert_after_symbol", "rename_symbol", "apply_edits"],
        more: ". They refuse an edit that introduces errors",
    },
    Advice { need: "To undo one:", tools: &["apply_change"], more: "" },
    Advice { need: "Does it compile?", tools: &["check_compilation"], more: ", without a build" },
    Advice {
        need: "Do the tests pass?",
        tools: &["run_tests"],
        more: ": affected=true runs only those that the changes reach",
    },
    Advice { need: "Where do I start on this task?", tools: &["get_context"], more: "" },
    Advice {
        need: "What would a change break, and what have I changed?",
        tools: &["get_impact", "review_changes"],
        more: "",
    },
    Advice { need: "What serves this ASP.NET route, service or option?", tools: &["find_wiring"], more: "" },
];

const CLOSING: &str = "\
Grep is still right for strings, comments and configuration.
No set-up call is needed, and answers always reflect the files as they are on disk now.
The first line of each answer says how far to trust it: (syntax) is from the index, (complete) is confirmed by the compiler everywhere the name occurs, (partial: why) may lack something. Rows under `unverified` match by name only.
Lines count from 1. Name paths look like Method, Class/Method, Class/Method[1] or Method(int, string), and any printed one can be passed back.";

/// The instructions for a client that has the tools `offered`.
pub(crate) fn instructions(offered: &ToolSet) -> String {
    let mut text = format!("{OPENING}\n");
    for Advice { need, tools, more } in ADVICE {
        let names: Vec<&str> = tools.iter().copied().filter(|name| offered.has(name)).collect();
        if !names.is_empty() {
            text += &format!("- {need} {}{more}.\n", names.join(", "));
        }
    }
    text + CLOSING
}
