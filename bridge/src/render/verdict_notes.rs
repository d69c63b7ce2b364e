//! Words what goes with a check's result: what did the checking, the notes of a report, and hints.

use symbridge_base::phrases::plural;
use symbridge_verify::{Check, Hint, ReportNote};

/// Says what did the checking: a language server, a compiler, or a build.
fn check(check: &Check) -> String {
    match check {
        Check::Server { server, files } => format!("{server} checked {}", plural(*files, "file")),
        Check::Compiler { program, files } => format!("{program} checked {}", plural(*files, "file")),
        Check::Build { reason } => {
            // The sentences after the first say what to do next, which the build has made needless.
            let reason = reason.to_string();
            let first_sentence = reason.split(". ").next().unwrap_or(&reason);
            format!("`dotnet build` ran on a copy, because {first_sentence}")
        }
    }
}

/// Says for each run of a compiler what ran, and how much it checked.
pub(super) fn checks(checks: &[Check]) -> Vec<String> {
    checks.iter().map(check).collect()
}

pub(crate) fn report_notes(notes: &[ReportNote]) -> Vec<String> {
    notes.iter().map(report_note).collect()
}

fn report_note(note: &ReportNote) -> String {
    match note {
        ReportNote::Checked { check: what_ran } => check(what_ran),
        ReportNote::MinorLanguage { language, files } => {
            format!("not checked: {}", plural(*files, &format!("{language} file")))
        }
        ReportNote::StrayFiles { reason } => format!("not checked: {reason}"),
        ReportNote::LoadWarnings => {
            "the server loaded with warnings, which can cause errors; get_language_server_status shows them".into()
        }
        ReportNote::AnalyzersRan => "analyzers ran".into(),
        ReportNote::NoAnalyzers { server } => format!("no analyzers ran: {server} runs none"),
    }
}

/// Words all the hints of one problem. The text is empty if there is none.
pub(super) fn hints(hints: &[Hint]) -> String {
    hints.iter().map(hint).collect::<Vec<_>>().join("; ")
}

fn hint(hint: &Hint) -> String {
    match hint {
        Hint::InGeneratedFile { file } => format!("in the generated {file}"),
        Hint::OnlyForFrameworks { frameworks } => format!("only for {}", frameworks.join(", ")),
        Hint::Overloads { signatures, more } => overloads(signatures, *more),
        Hint::DeclaredIn { name_path, path } => format!("{name_path} is in {path}"),
        Hint::AddUsing { namespaces } => {
            let usings: Vec<String> = namespaces.iter().map(|namespace| format!("`using {namespace};`")).collect();
            format!("add {}", usings.join(" or "))
        }
        Hint::Nearest { names } => format!("nearest: {}", names.join(", ")),
    }
}

fn overloads(signatures: &[String], more: usize) -> String {
    let mut text = String::from("overloads:");
    for signature in signatures {
        text += &format!("\n      {signature}");
    }
    if more > 0 {
        text += &format!("\n      and {more} more, which get_symbol_info lists");
    }
    text
}
