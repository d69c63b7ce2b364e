//! Each language's rules for how an edit is checked for new errors.

use crate::languages::rules::checking::*;

pub(in crate::languages) mod csharp {
    use super::*;
    use crate::outline::TOP_LEVEL_NAME;

    pub(in crate::languages) const CHECKING: CheckingRules = CheckingRules {
        has_build_configurations: true,
        program_entry_points: &["Main", TOP_LEVEL_NAME],
        build_inputs: BuildInputs {
            sources: &["cs"],
            other_sources: &["razor", "cshtml", "vb"],
            project_files: &["csproj", "vbproj", "props", "targets"],
        },
        unknown_name_codes: &["CS0103", "CS0117", "CS0234", "CS0246", "CS0426", "CS1061"],
        misfit_call_codes: &[
            "CS0121", "CS0305", "CS0411", "CS1501", "CS1503", "CS1615", "CS1620", "CS1729", "CS1739", "CS1929",
            "CS7036",
        ],
        header_states_type: |_| true,
        all_headers_state_types: true,
        members_are_used_by_name: true,
        indexer_name: Some("this"),
        optional_name_suffix: Some("Attribute"),
        far_reaching_marks: &["global using", "[assembly", "[module", "#define", "#undef"],
        imports_are_private: true,
        ..CheckingRules::DEFAULT
    };
}

pub(in crate::languages) mod typescript {
    use super::*;
    use crate::text::words::words;

    pub(in crate::languages) const CHECKING: CheckingRules = CheckingRules {
        opt_in_checking: Some(OptInChecking { file_type: "javascript", marker: "@ts-check" }),
        unknown_name_codes: &["2304", "2305", "2339", "2551", "2552", "2724"],
        header_states_type: has_written_type,
        far_reaching_marks: &["export *", "import *", "declare global"],
        module_keywords: &["import", "export"],
        folder_module_stems: &["index"],
        path_imports: Some(PathImports {
            nameless_export_marks: &["export default", "module.exports"],
            chosen_names: names_chosen_by_import,
        }),
        ..CheckingRules::DEFAULT
    };

    /// Returns `cart` for `import cart, { total } from `, `import * as cart from `, `import cart = require(` and
    /// `{ default as cart } from `.
    fn names_chosen_by_import(statement: &str) -> Vec<&str> {
        const KEYWORDS: &[&str] = &["import", "from", "as", "type", "require"];
        let (before_braces, in_braces) = statement.split_once('{').unwrap_or((statement, ""));
        let mut names: Vec<&str> = words(before_braces).filter(|word| !KEYWORDS.contains(word)).collect();
        if let Some((_, rest)) = in_braces.split_once("default as ") {
            names.extend(words(rest).next());
        }
        names
    }
}

pub(in crate::languages) mod python {
    use super::*;
    use crate::outline::Outline;
    use crate::text::{Source, Span, any_holds};

    pub(in crate::languages) const CHECKING: CheckingRules = CheckingRules {
        find_syntax_error: find_wrong_indentation,
        unknown_name_codes: &["reportUndefinedVariable", "reportAttributeAccessIssue"],
        header_states_type: has_written_type,
        member_assignments: &["self.", "cls."],
        far_reaching_marks: &["import *", "__all__"],
        folder_module_stems: &["__init__"],
        ..CheckingRules::DEFAULT
    };

    const BLOCK_EXPECTED: &str = "an indented block is expected";
    const NO_SUCH_BLOCK: &str = "the indentation matches no enclosing block";

    /// Finds the first wrong indentation. Python's grammar accepts any.
    fn find_wrong_indentation(source: &Source, outline: &Outline) -> Option<SyntaxError> {
        let text = source.text();
        // The indentation of each open block, outermost first.
        let mut blocks = vec![""];
        let mut previous = LineEnd { open_brackets: 0, last_character: ' ' };
        for line in (0..).map_while(|number| source.lines().span_of(number, text)) {
            let whole = line.of(text);
            let code = whole.trim_start();
            let begins_in_string = line.start > 0 && any_holds(&outline.prose, line.start - 1);
            let is_continuation = previous.open_brackets > 0 || previous.last_character == '\\' || begins_in_string;

            if !is_continuation {
                if code.is_empty() || code.starts_with('#') {
                    continue;
                }
                // Python ignores a form feed at the start of a line.
                let indentation = whole[..whole.len() - code.len()].trim_start_matches('\u{c}');
                if previous.last_character == ':' {
                    let outer = *blocks.last()?;
                    if indentation.len() <= outer.len() || !indentation.starts_with(outer) {
                        return Some(SyntaxError { span: line, message: BLOCK_EXPECTED });
                    }
                    blocks.push(indentation);
                } else if let Some(level) = blocks.iter().position(|block| *block == indentation) {
                    blocks.truncate(level + 1);
                } else {
                    return Some(SyntaxError { span: line, message: NO_SUCH_BLOCK });
                }
            }
            previous = scan_line(line, text, &outline.prose, previous.open_brackets);
        }

        if previous.last_character != ':' {
            return None;
        }
        let end = text.trim_end().len();
        Some(SyntaxError { span: Span::new(end, end), message: BLOCK_EXPECTED })
    }

    /// What a line leaves to the next.
    struct LineEnd {
        open_brackets: usize,
        /// The last character before any comment. Any character of a string counts as `"`.
        last_character: char,
    }

    fn scan_line(line: Span, text: &str, prose: &[Span], open_brackets: usize) -> LineEnd {
        let mut end = LineEnd { open_brackets, last_character: ' ' };
        for (at, character) in line.of(text).char_indices() {
            if character.is_whitespace() {
                continue;
            }
            let offset = line.start + at as u32;
            let is_prose = any_holds(prose, offset);
            let begins_comment = is_prose && character == '#' && !any_holds(prose, offset.wrapping_sub(1));
            if begins_comment {
                break;
            }

            end.last_character = if is_prose { '"' } else { character };
            match end.last_character {
                '(' | '[' | '{' => end.open_brackets += 1,
                ')' | ']' | '}' => end.open_brackets = end.open_brackets.saturating_sub(1),
                _ => {}
            }
        }
        end
    }
}

pub(in crate::languages) mod rust {
    use super::*;
    use crate::outline::{Modifiers, Symbol};
    use crate::text::words::words;

    pub(in crate::languages) const CHECKING: CheckingRules = CheckingRules {
        unknown_name_codes: &["E0425", "E0559", "E0599"],
        header_states_type,
        far_reaching_marks: &["::*"],
        folder_module_stems: &["mod"],
        ..CheckingRules::DEFAULT
    };

    /// A macro's body is compiled where it is used, and `impl Trait` lets the body decide a type.
    fn header_states_type(function: &Symbol) -> bool {
        let mut types = function.parameters.iter().flatten().chain(&function.written_type);
        !function.has(Modifiers::MACRO) && !types.any(|written| words(written).any(|word| word == "impl"))
    }
}

pub(in crate::languages) mod go {
    use super::*;

    pub(in crate::languages) const CHECKING: CheckingRules = CheckingRules {
        unknown_name_codes: &["UndeclaredName", "UndeclaredImportedName", "MissingFieldOrMethod"],
        header_states_type: |_| true,
        ..CheckingRules::DEFAULT
    };
}

pub(in crate::languages) mod java {
    use super::*;

    pub(in crate::languages) const CHECKING: CheckingRules =
        CheckingRules { header_states_type: |_| true, ..CheckingRules::DEFAULT };
}

pub(in crate::languages) mod kotlin {
    use super::*;

    pub(in crate::languages) const CHECKING: CheckingRules =
        CheckingRules { header_states_type: has_written_type, ..CheckingRules::DEFAULT };
}

pub(in crate::languages) mod cpp {
    use super::*;

    pub(in crate::languages) const CHECKING: CheckingRules = CheckingRules {
        unknown_name_codes: &["no_member", "undeclared_var_use"],
        far_reaching_marks: &["#define", "#undef", "#include"],
        ..CheckingRules::DEFAULT
    };
}

pub(in crate::languages) mod ruby {
    use super::*;

    pub(in crate::languages) const CHECKING: CheckingRules = CheckingRules::DEFAULT;
}

pub(in crate::languages) mod php {
    use super::*;

    pub(in crate::languages) const CHECKING: CheckingRules =
        CheckingRules { header_states_type: has_written_type, ..CheckingRules::DEFAULT };
}

pub(in crate::languages) mod bash {
    use super::*;

    pub(in crate::languages) const CHECKING: CheckingRules = CheckingRules::DEFAULT;
}

pub(in crate::languages) mod dart {
    use super::*;

    pub(in crate::languages) const CHECKING: CheckingRules = CheckingRules {
        unknown_name_codes: &["undefined_class", "undefined_getter", "undefined_identifier", "undefined_method"],
        ..CheckingRules::DEFAULT
    };
}

pub(in crate::languages) mod elixir {
    use super::*;

    pub(in crate::languages) const CHECKING: CheckingRules = CheckingRules::DEFAULT;
}
