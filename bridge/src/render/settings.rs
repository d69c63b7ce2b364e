//! Settings as they are in force.

use std::path::Path;

use symbridge_base::settings::{EnvOptions, Folders, ProjectSettings, UserSettings, chosen_solutions};

pub(crate) fn project_lines(folders: &Folders, root: &Path, settings: &ProjectSettings) -> Vec<String> {
    let server = |(language, server): (&String, &symbridge_base::settings::ServerSettings)| {
        Some(format!("{language}={}", server.server_path.as_ref().or(server.server.as_ref())?))
    };
    let facts = [
        ("settings", settings.file.as_ref().map_or("none".into(), |file| file.display().to_string())),
        ("languages", if settings.languages.is_empty() { "all".into() } else { settings.languages.join(", ") }),
        ("solutions", chosen_solutions(folders, root, settings).join(", ")),
        ("servers", settings.servers.iter().filter_map(server).collect::<Vec<_>>().join(", ")),
        ("ignored_paths", settings.ignored_paths.join(", ")),
        ("encoding", settings.encoding.name().unwrap_or_default().to_owned()),
        ("read_only", settings.is_read_only.to_string()),
    ];
    let facts = facts.into_iter().chain(settings.warnings.iter().map(|it| ("warning", it.clone())));
    let rows = facts.filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("  {name}: {value}"));
    std::iter::once(format!("project: {}", root.display())).chain(rows).collect()
}

pub(crate) fn user_lines(folders: &Folders, settings: &UserSettings) -> Vec<String> {
    let files: Vec<String> = settings.files.iter().map(|file| file.display().to_string()).collect();
    let mut lines = vec![match files.is_empty() {
        true => format!("user settings: none; they would be in {}", UserSettings::own_file(folders).display()),
        false => format!("user settings: {}", files.join(", ")),
    }];
    lines.extend(settings.default_project.as_ref().map(|name| format!("  default_project: {name}")));
    lines.extend(settings.allowed_folders.iter().map(|folder| format!("  allowed folder: {}", folder.display())));
    lines.extend(settings.distinct().map(|it| format!("  project {}: {}", it.name, it.root.display())));
    lines
}

pub(crate) fn limit_lines(options: &EnvOptions) -> [String; 2] {
    let seconds = [
        ("a call", options.tool_timeout),
        ("its wait for a loading server", options.load_wait),
        ("a request to a server", options.server_limits.request),
        ("an unused server", options.server_limits.idle),
    ];
    let yes_or_no = |is_allowed| if is_allowed { "yes" } else { "no" };
    [
        format!("limits: {}", seconds.map(|(what, limit)| format!("{what} {} s", limit.as_secs())).join(", ")),
        format!(
            "may install servers: {}; may restore: {}",
            yes_or_no(options.may_install),
            yes_or_no(options.may_restore)
        ),
    ]
}
