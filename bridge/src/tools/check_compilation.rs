use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::sentences;
use symbridge_base::phrases::plural;
use symbridge_cache::text::{Replacement, Span};
use symbridge_edit::Draft;
use symbridge_verify as verify;
use symbridge_verify::{Level, Problem, baseline};
use symbridge_verify::{Selection, check_project};
use symbridge_workspace::{Query, in_place};

use super::{Call, Effect, Set, Tool};
use crate::render::page::{LIST_BUDGET, Paging};
use crate::render::problems::{lesser_problems, problem_list, problem_row};
use crate::render::verdict_notes;

const MAX_CANDIDATES: usize = 10;

pub(super) struct CheckCompilation;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// Only this file or folder.
    #[serde(default)]
    relative_path: String,
    /// Unsaved text for that file, to check with its dependents.
    content: Option<String>,
    /// Up to 10 such texts, with a verdict each.
    #[serde(default)]
    candidates: Vec<String>,
    /// Only errors that the baseline lacks.
    #[serde(default)]
    since_baseline: bool,
    /// Keep the present errors as the baseline.
    #[serde(default)]
    mark_baseline: bool,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for CheckCompilation {
    const NAME: &str = "check_compilation";
    const SET: Set = Set::Verify;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Get the compiler's errors without a build, also for unsaved text: clean, broken or \
        unknown. Unknown names come with the nearest real ones.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, mut arguments: Arguments) -> Result<String> {
        let texts: Vec<String> = arguments.content.take().into_iter().chain(arguments.candidates.drain(..)).collect();
        if texts.is_empty() {
            return on_disk(&call, &arguments).await;
        } else if arguments.since_baseline || arguments.mark_baseline {
            return Err(Code::InvalidArgument
                .error("a baseline is for the files on disk. Leave it out, or content and candidates"));
        } else if texts.len() > MAX_CANDIDATES {
            return Err(Code::TooLarge.error(format!("there are {} texts. Give {MAX_CANDIDATES} at most", texts.len())));
        }
        let (query, count) = (call.query().await?, texts.len());
        let (mut answers, mut are_all_broken) = (Vec::new(), true);
        for (at, text) in texts.into_iter().enumerate() {
            let label = if count > 1 { format!("candidate {}: ", at + 1) } else { String::new() };
            let (answer, is_broken) = unsaved(&query, arguments.relative_path.clone(), text).await?;
            answers.push(label + &answer);
            are_all_broken &= is_broken;
        }
        if are_all_broken {
            call.note_failure();
        }
        Ok(answers.join("\n"))
    }
}

async fn on_disk(call: &Call, arguments: &Arguments) -> Result<String> {
    let query = &call.query().await?;
    let (workspace, place) = (&query.workspace, query.workspace.place(&arguments.relative_path)?);
    let known = arguments.since_baseline.then(|| baseline::load(workspace, &place.path)).transpose()?;
    let found = check_project(query, &Selection::errors_in(place.clone())).await?;
    let (mut notes, is_partial) = (verdict_notes::report_notes(&found.notes), found.coverage.is_partial());
    if arguments.mark_baseline && is_partial {
        return Err(Code::Unavailable
            .error(format!("no baseline was marked, as the errors are not all known {}", found.coverage)));
    } else if arguments.mark_baseline {
        baseline::mark(workspace, &place.path, &found.problems)?;
        notes.push("this is now the baseline".into());
    }
    let (errors, counted) = match known.map(|known| baseline::delta(known, found.problems.clone())) {
        Some(delta) => {
            let fixed = if is_partial { String::new() } else { format!(", {} fixed", delta.fixed) };
            let counted = format!(
                "{} since the baseline{fixed}, {} from before,",
                plural(delta.new.len(), "new error"),
                delta.remaining
            );
            (delta.new, counted)
        }
        None => {
            let counted = plural(found.problems.len(), "error");
            (found.problems, counted)
        }
    };
    if !errors.is_empty() {
        call.note_failure();
    }
    let place = if place.path.is_root() { " in the project".into() } else { in_place(&place) };
    let first = format!("{}: {counted}{place} {}", word(&errors, is_partial), found.coverage);
    let header = [first].into_iter().chain(notes).collect::<Vec<_>>().join("\n");
    let paging = &arguments.paging;
    Ok(paging.page(&header, errors.len(), paging.budget(LIST_BUDGET), |at| Ok(problem_row(&errors[at])))?.text)
}

/// All errors of the text itself count, and of other files those that it would introduce. Also says if there are any.
async fn unsaved(query: &Query, typed_path: String, text: String) -> Result<(String, bool)> {
    let plan = move |query: &Query| {
        let path = query.workspace.typed_destination(&typed_path)?;
        let mut draft = Draft::new(query.workspace.clone(), String::new());
        if draft.exists(&path)? {
            let whole = Span::new(0, draft.document(&path)?.source.text().len());
            draft.replace(&path, &[Replacement::new(whole, text)])?;
        } else {
            draft.create(&path, &text)?;
        }
        Ok((draft.into_change_of(vec![path.clone()]).edited_files(&query.workspace), path))
    };
    let (files, path) = query.blocking(plan).await?;
    let verdict = verify::check_edit(query, &files, Level::Compile, None).await?;
    let own_earlier = verdict.preexisting.iter().filter(|error| error.path == path);
    let mut errors: Vec<Problem> = verdict.introduced.iter().chain(own_earlier).cloned().collect();
    errors.sort_by(|a, b| (a.path != path, &a.path, a.span).cmp(&(b.path != path, &b.path, b.span)));
    let mut details = verdict_notes::checks(&verdict.checks);
    let old = errors.len() - verdict.introduced.len();
    details.extend((old > 0).then(|| format!("{old} of them are in the saved file too")));
    let trust =
        if verdict.gaps.is_empty() { "complete".into() } else { format!("partial: {}", sentences(&verdict.gaps)) };
    let first = format!(
        "{}: {} with that text as {path} ({trust})",
        word(&errors, !verdict.gaps.is_empty()),
        plural(errors.len(), "error")
    );
    let mut sections = vec![problem_list(&[vec![first], details].concat().join("\n"), &errors)];
    sections.extend(lesser_problems(&verdict));
    Ok((sections.join("\n"), !errors.is_empty()))
}

fn word(errors: &[Problem], is_partial: bool) -> &'static str {
    match (errors.is_empty(), is_partial) {
        (false, _) => "broken",
        (true, true) => "unknown",
        (true, false) => "clean",
    }
}
