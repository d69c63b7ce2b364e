//! This module keeps the errors that a project had at a marked moment. `docs/checking.md` describes the file.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use symbridge_base::durable;
use symbridge_base::error::{Code, Result};
use symbridge_cache::text::{RelPath, Span};
use symbridge_servers::Severity;
use symbridge_workspace::Workspace;

use crate::matching::Pairing;
use crate::problem::Problem;

const FORMAT_VERSION: u32 = 1;
const MARK_FIRST: &str = "Call check_compilation with mark_baseline=true first";

/// Says how a project's errors differ from its baseline's.
#[derive(Serialize)]
pub struct Delta {
    pub new: Vec<Problem>,
    /// How many of the baseline's errors are gone.
    pub fixed: usize,
    /// How many of them are still there.
    pub remaining: usize,
}

#[derive(Serialize, Deserialize)]
struct StoredBaseline {
    version: u32,
    /// The file or folder that was checked.
    place: String,
    errors: Vec<StoredError>,
}

/// An error without its line number, which any edit would change.
#[derive(Serialize, Deserialize)]
struct StoredError {
    path: String,
    code: String,
    message: String,
    text: String,
}

/// Keeps `errors`, which are all those in `place`, as the project's baseline.
pub fn mark(workspace: &Workspace, place: &RelPath, errors: &[Problem]) -> Result<()> {
    let errors = errors.iter().map(StoredError::of).collect();
    let baseline = StoredBaseline { version: FORMAT_VERSION, place: place.to_string(), errors };
    save(workspace, &baseline).map_err(|error| {
        let next = "Set SYMBRIDGE_HOME to a folder that can be written";
        Code::Unavailable.error(format!("the baseline cannot be saved: {error}. {next}"))
    })
}

/// Returns the baseline's errors in `place`. It fails if the baseline does not cover all of `place`.
pub fn load(workspace: &Workspace, place: &RelPath) -> Result<Vec<Problem>> {
    let Ok(bytes) = std::fs::read(file(workspace)) else {
        return Err(Code::NotFound.error(format!("no baseline is marked. {MARK_FIRST}")));
    };
    let baseline = match serde_json::from_slice::<StoredBaseline>(&bytes) {
        Ok(baseline) if baseline.version <= FORMAT_VERSION => baseline,
        _ => {
            let problem = "the baseline is damaged or from a newer symbridge";
            return Err(Code::Unavailable.error(format!("{problem}. {MARK_FIRST}")));
        }
    };
    if !RelPath::parse(&baseline.place).holds(place) {
        return Err(Code::InvalidArgument.error(format!(
            "the baseline covers only {0}. Give {0} as relative_path, or mark a wider one",
            baseline.place
        )));
    }

    let errors = baseline.errors.into_iter().map(StoredError::into_problem);
    Ok(errors.filter(|error| place.holds(&error.path)).collect())
}

/// Compares the `current` errors with those of the `baseline`.
pub fn delta(baseline: Vec<Problem>, current: Vec<Problem>) -> Delta {
    let mut pairing = Pairing::new(baseline, current);
    pairing.pair_by(|error, _| (error.path.clone(), error.code.clone(), error.message.clone(), error.text.clone()));
    // The line may have moved to another file.
    pairing.pair_by(|error, _| (error.code.clone(), error.message.clone(), error.text.clone()));
    // The line may have been edited.
    pairing.pair_by(|error, _| (error.path.clone(), error.code.clone(), error.message.clone()));
    Delta { new: pairing.after, fixed: pairing.before.len(), remaining: pairing.paired.len() }
}

fn save(workspace: &Workspace, baseline: &StoredBaseline) -> io::Result<()> {
    durable::private_folder(&workspace.state_folder)?;
    durable::replace(&file(workspace), &serde_json::to_vec_pretty(baseline)?)
}

fn file(workspace: &Workspace) -> PathBuf {
    workspace.state_folder.join("baseline.json")
}

impl StoredError {
    fn of(error: &Problem) -> Self {
        Self {
            path: error.path.to_string(),
            code: error.code.clone(),
            message: error.message.clone(),
            text: error.text.clone(),
        }
    }

    fn into_problem(self) -> Problem {
        Problem {
            path: RelPath::parse(&self.path),
            span: Span::default(),
            line: 0,
            column: 0,
            severity: Severity::Error,
            code: self.code,
            message: self.message,
            text: self.text,
            hints: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use symbridge_fixture::Fixture;

    use super::*;
    use crate::test_support::document;

    fn error(path: &str, line: &str, message: &str) -> Problem {
        Problem::error(&document(path, line), Span::default(), "E1", message)
    }

    #[test]
    fn errors_that_moved_or_whose_lines_were_edited_remain() {
        let fixture = Fixture::new("//- a.py\n");
        let old = [error("a.py", "f(a)", "no a"), error("a.py", "f(b)", "no b"), error("a.py", "f(c)", "no c")];
        mark(&fixture.workspace, &RelPath::root(), &old).unwrap();

        let current = vec![error("b.py", "f(a)", "no a"), error("a.py", "g(b)", "no b"), error("a.py", "f(d)", "no d")];
        let delta = delta(load(&fixture.workspace, &RelPath::root()).unwrap(), current);
        assert_eq!(delta.new.iter().map(|error| error.message.as_str()).collect::<Vec<_>>(), ["no d"]);
        assert_eq!((delta.fixed, delta.remaining), (1, 2));
    }

    #[test]
    fn the_file_keeps_its_format() {
        let fixture = Fixture::new("//- src/a.py\n");
        mark(&fixture.workspace, &RelPath::parse("src"), &[error("src/a.py", "f(a)", "no a")]).unwrap();

        let stored = std::fs::read_to_string(file(&fixture.workspace)).unwrap();
        let expected = r#"{ "version": 1, "place": "src", "errors": [ { "path": "src/a.py", "code": "E1", "message": "no a", "text": "f(a)" } ] }"#;
        assert_eq!(stored.split_whitespace().collect::<Vec<_>>().join(" "), expected);
        assert_eq!(load(&fixture.workspace, &RelPath::root()).unwrap_err().code, Code::InvalidArgument);
    }
}
