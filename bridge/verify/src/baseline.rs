//! The errors that a project had at a marked moment. `docs/checking.md` describes the file.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use symbridge_base::durable;
use symbridge_base::error::{Code, Result};
use symbridge_cache::text::{RelPath, Span};
use symbridge_servers::Severity;
use symbridge_workspace::Workspace;

use crate::Problem;
use crate::matching::Pairing;

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Baseline {
    version: u32,
    /// The file or folder that was checked.
    place: String,
    errors: Vec<Known>,
}

/// No line number, since any edit moves it.
#[derive(Serialize, Deserialize)]
struct Known {
    path: String,
    code: String,
    message: String,
    text: String,
}

pub struct Delta {
    pub new: Vec<Problem>,
    pub fixed: usize,
    pub remaining: usize,
}

pub fn mark(workspace: &Workspace, place: &RelPath, errors: &[Problem]) -> Result<()> {
    let known = |it: &Problem| Known {
        path: it.path.to_string(),
        code: it.code.clone(),
        message: it.message.clone(),
        text: it.text.clone(),
    };
    let baseline =
        Baseline { version: FORMAT_VERSION, place: place.to_string(), errors: errors.iter().map(known).collect() };
    let save = || {
        durable::private_folder(&workspace.state_folder)?;
        durable::replace(&file(workspace), &serde_json::to_vec_pretty(&baseline)?)
    };
    save().map_err(|error| {
        Code::Unavailable
            .error(format!("the baseline cannot be saved: {error}. Set SYMBRIDGE_HOME to a folder that can be written"))
    })
}

/// The baseline's errors in `place`.
pub fn load(workspace: &Workspace, place: &RelPath) -> Result<Vec<Problem>> {
    const NEXT: &str = "Call check_compilation with mark_baseline=true first";
    let bytes =
        std::fs::read(file(workspace)).map_err(|_| Code::NotFound.error(format!("no baseline is marked. {NEXT}")))?;
    let baseline = serde_json::from_slice::<Baseline>(&bytes).ok().filter(|it| it.version <= FORMAT_VERSION);
    let baseline = baseline
        .ok_or_else(|| Code::Unavailable.error(format!("the baseline is damaged or from a newer symbridge. {NEXT}")))?;
    if !RelPath::parse(&baseline.place).holds(place) {
        return Err(Code::InvalidArgument.error(format!(
            "the baseline covers only {0}. Give {0} as relative_path, or mark a wider one",
            baseline.place
        )));
    }
    let problem = |Known { path, code, message, text }| Problem {
        path: RelPath::parse(&path),
        span: Span::default(),
        line: 0,
        column: 0,
        severity: Severity::Error,
        code,
        message,
        text,
        hints: Vec::new(),
    };
    Ok(baseline.errors.into_iter().map(problem).filter(|it| place.holds(&it.path)).collect())
}

pub fn delta(baseline: Vec<Problem>, now: Vec<Problem>) -> Delta {
    let mut pairing = Pairing::new(baseline, now);
    pairing.pair_by(|it, _| (it.path.clone(), it.code.clone(), it.message.clone(), it.text.clone()));
    pairing.pair_by(|it, _| (it.code.clone(), it.message.clone(), it.text.clone()));
    pairing.pair_by(|it, _| (it.path.clone(), it.code.clone(), it.message.clone()));
    Delta { new: pairing.after, fixed: pairing.before.len(), remaining: pairing.paired.len() }
}

fn file(workspace: &Workspace) -> PathBuf {
    workspace.state_folder.join("baseline.json")
}
