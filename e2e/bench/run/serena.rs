//! Runs Serena so that it contacts nothing and writes only into a temporary home.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::questions::Question;
use crate::mcp::{Answer, Session};
use crate::process;

pub(super) struct Serena {
    // Before its home, so that it stops before that is removed.
    pub(super) session: Session,
    _home: TempDir,
}

/// What one session from an empty home took.
pub(super) struct Figures {
    pub(super) first_answer_seconds: f64,
    pub(super) warm_seconds: Vec<f64>,
    pub(super) own_megabytes: f64,
    pub(super) language_server_megabytes: f64,
}

impl Serena {
    pub(super) fn start(binary: &Path, pyright: &Path, project: &Path) -> Result<Self> {
        let home = tempfile::tempdir()?;
        let state = home.path().join(".serena");
        let project_state = home.path().join("project");
        std::fs::create_dir(&state)?;
        std::fs::create_dir(&project_state)?;
        // JSON is YAML too.
        let settings = json!({
            "web_dashboard": false,
            "gui_log_window": false,
            "token_count_estimator": "CHAR_COUNT",
            "project_serena_folder_location": project_state,
            "ls_specific_settings": {"python": {"ls_path": std::path::absolute(pyright)?}},
            "projects": [],
        });
        std::fs::write(state.join("serena_config.yml"), settings.to_string())?;

        let mut command = Command::new(binary);
        command.args(["start-mcp-server", "--agent-interface", "tools", "--enable-web-dashboard", "false"]);
        command.arg("--project").arg(project);
        command.env("HOME", home.path()).env("SERENA_HOME", state).env("SERENA_USAGE_REPORTING", "false");
        Ok(Self { session: Session::start(&mut command)?, _home: home })
    }

    pub(super) fn measure(mut self, first: &Question, warm: &[Question]) -> Result<Figures> {
        let first_answer_seconds = self.find_symbol(first)?.seconds_since_spawn;
        let warm_seconds = warm.iter().map(|it| Ok(self.find_symbol(it)?.seconds)).collect::<Result<_>>()?;
        let id = self.session.process_id();
        let children = process::descendants(id).into_iter().filter_map(|child| process::peak_megabytes(child).ok());
        Ok(Figures {
            first_answer_seconds,
            warm_seconds,
            own_megabytes: process::peak_megabytes(id)?,
            language_server_megabytes: children.sum(),
        })
    }

    fn find_symbol(&mut self, question: &Question) -> Result<Answer> {
        let answer = self.session.call("find_symbol", &json!({"name_path_pattern": question.name}))?;
        let found: Vec<Value> = serde_json::from_str(&answer.text).unwrap_or_default();
        let is_right = found.iter().any(|symbol| symbol["relative_path"] == question.path);
        ensure!(is_right, "Serena did not find {question}: {}", answer.text);
        Ok(answer)
    }
}
