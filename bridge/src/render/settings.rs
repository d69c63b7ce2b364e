//! Prints the settings that are in force.

use super::Answer;
use crate::results::settings::{CallProcess, CurrentConfig, Limits, ProjectConfig, UserConfig};

impl Answer for CurrentConfig {
    fn text(&self) -> String {
        let mut lines = vec![format!("symbridge {}", self.version)];
        match &self.project {
            Some(project) => lines.extend(project_lines(project)),
            None => lines.push("project: none is active".into()),
        }
        if let Some(process) = &self.calls_run_in {
            lines.push(process_line(process));
        }
        if self.is_read_only {
            lines.push("writes: refused, by --read-only".into());
        }
        if self.confirms_writes {
            lines.push("writes: the user is asked first".into());
        }
        lines.extend(user_lines(&self.user));
        lines.extend(limit_lines(&self.limits));
        lines.push(format!("tools: {}", self.tools.join(", ")));
        lines.join("\n")
    }
}

fn process_line(process: &CallProcess) -> String {
    match process {
        CallProcess::SharedHost { pid } => format!("calls run in the shared host, pid {pid}"),
        CallProcess::Standalone { cause: None } => "calls run standalone".into(),
        CallProcess::Standalone { cause: Some(cause) } => {
            format!("calls run standalone, because the shared host cannot be used: {cause}")
        }
    }
}

/// Gives the project's root, and below it each setting that has a value, and the warnings.
pub(crate) fn project_lines(project: &ProjectConfig) -> Vec<String> {
    let languages = if project.languages.is_empty() { "all".into() } else { project.languages.join(", ") };
    let servers: Vec<String> =
        project.servers.iter().map(|chosen| format!("{}={}", chosen.language, chosen.server)).collect();
    let settings = [
        ("settings", project.settings_file.as_deref().unwrap_or("none").to_owned()),
        ("languages", languages),
        ("solutions", project.solutions.join(", ")),
        ("servers", servers.join(", ")),
        ("ignored_paths", project.ignored_paths.join(", ")),
        ("encoding", project.encoding.clone().unwrap_or_default()),
        ("read_only", project.is_read_only.to_string()),
    ];

    let mut lines = vec![format!("project: {}", project.root)];
    for (name, value) in settings {
        if !value.is_empty() {
            lines.push(format!("  {name}: {value}"));
        }
    }
    for warning in &project.warnings {
        lines.push(format!("  warning: {warning}"));
    }
    lines
}

/// Gives the user's settings files, and below them the folders and projects that they name.
pub(crate) fn user_lines(user: &UserConfig) -> Vec<String> {
    let mut lines = Vec::new();
    if user.settings_files.is_empty() {
        lines.push(format!("user settings: none; they would be in {}", user.own_file));
    } else {
        lines.push(format!("user settings: {}", user.settings_files.join(", ")));
    }
    if let Some(name) = &user.default_project {
        lines.push(format!("  default_project: {name}"));
    }
    for folder in &user.allowed_folders {
        lines.push(format!("  allowed folder: {folder}"));
    }
    for project in &user.projects {
        lines.push(format!("  project {}: {}", project.name, project.root));
    }
    lines
}

/// Gives one line for the time limits, and one for what may be installed or restored.
pub(crate) fn limit_lines(limits: &Limits) -> [String; 2] {
    let times = format!(
        "limits: a call {} s, its wait for a loading server {} s, a request to a server {} s, an unused server {} s",
        limits.call_seconds, limits.load_wait_seconds, limits.server_request_seconds, limits.server_idle_seconds
    );
    let permissions = format!(
        "may install servers: {}; may restore: {}",
        yes_or_no(limits.may_install),
        yes_or_no(limits.may_restore)
    );
    [times, permissions]
}

fn yes_or_no(is_allowed: bool) -> &'static str {
    if is_allowed { "yes" } else { "no" }
}
