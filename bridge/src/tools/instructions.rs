//! What the agent is told when it connects. It names only tools that it has.

use super::ToolSet;

const OPENING: &str =
    "symbridge gives a compiler's view of this repository. Prefer it to grep and to reading whole files:";

/// A need, the tools that meet it, and more about them.
const ADVICE: [(&str, &[&str], &str); 12] = [
    (
        "Where is X declared, what is its signature or code?",
        &["find_symbol"],
        ". Milliseconds, and no hits in comments, strings or call sites. include_body=true gives just that declaration",
    ),
    (
        "What is in this file, folder or repository?",
        &["get_symbols_overview"],
        ": signatures and line ranges for a fraction of the tokens. Start with \".\" in a new repository",
    ),
    (
        "Who uses X?",
        &["find_referencing_symbols"],
        ". It tells overloads and same-named symbols apart and follows aliases, which grep cannot. The first call starts a \
         language server; mode=syntax answers at once by name",
    ),
    (
        "What implements this, who calls it, what does it derive from?",
        &["find_implementations", "get_call_graph", "get_type_hierarchy"],
        "",
    ),
    ("What is this name on this line, or this library symbol?", &["get_symbol_info"], ""),
    (
        "To change code:",
        &["replace_symbol_body", "insert_after_symbol", "rename_symbol", "apply_edits"],
        ". They refuse an edit that introduces errors",
    ),
    ("To undo one:", &["apply_change"], ""),
    ("Does it compile?", &["check_compilation"], ", without a build"),
    ("Do the tests pass?", &["run_tests"], ": affected=true runs only those that the changes reach"),
    ("Where do I start on this task?", &["get_context"], ""),
    ("What would a change break, and what have I changed?", &["get_impact", "review_changes"], ""),
    ("What serves this ASP.NET route, service or option?", &["find_wiring"], ""),
];

const CLOSING: &str = "\
Grep is still right for strings, comments and configuration.
No set-up call is needed, and answers always reflect the files as they are on disk now.
The first line of each answer says how far to trust it: (syntax) is from the index, (complete) is confirmed by the compiler everywhere the name occurs, (partial: why) may lack something. Rows under `unverified` match by name only.
Lines count from 1. Name paths look like Method, Class/Method, Class/Method[1] or Method(int, string), and any printed one can be passed back.";

pub(crate) fn instructions(tools: &ToolSet) -> String {
    let line = |(need, names, more): &(&str, &[&str], &str)| {
        let names: Vec<&str> = names.iter().copied().filter(|name| tools.has(name)).collect();
        (!names.is_empty()).then(|| format!("- {need} {}{more}.\n", names.join(", ")))
    };
    format!("{OPENING}\n{}{CLOSING}", ADVICE.iter().filter_map(line).collect::<String>())
}
