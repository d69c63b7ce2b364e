//! `symbridge setup`, which writes a project's settings file and adds symbridge to clients' configurations.

use std::path::PathBuf;

use symbridge_base::durable;
use symbridge_base::settings::UserSettings;
use symbridge_workspace::roots::{holds_home, repository_around};
use symbridge_workspace::worktrees::is_same_project;

use super::config::register_as;
use super::process::{Options, print};
use super::{Failure, process};
use crate::setup;
use crate::setup::{McpClient, Plan, Program};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The repository's root [default: the repository around the working folder, else that folder]
    dir: Option<PathBuf>,
    /// Also add symbridge to this client's configuration; may be repeated
    #[arg(long, value_name = "NAME", ignore_case = true)]
    client: Vec<McpClient>,
    /// Write nothing, and print what would be added
    #[arg(long)]
    print: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let mut start = process::start(Options { project: arguments.dir.as_deref(), ..Options::default() })?;
    if arguments.dir.is_none() {
        // `start` falls back to the user's default project, but `setup` is meant for the folder that it is run in.
        start.root = repository_around(&start.working_folder, start.app.machine.folders.user_home.as_deref());
    }
    let project = start.project()?;
    let folders = &start.app.machine.folders;
    if holds_home(&project.root, folders.user_home.as_deref()) {
        // In the home folder, a file such as `.cursor/mcp.json` holds a client's settings for all projects.
        return Err(Failure::Usage("the home folder is not a project. Run this in a repository, or name one".into()));
    }
    let workspace = project.workspace()?;
    let program =
        std::env::current_exe().map_err(|error| Failure::Error(format!("this program cannot be found: {error}")))?;
    let program = Program::at(program, &start.client_env.environment);
    let user_settings = UserSettings::load(folders)?;

    // All files are planned before any is written, so that one which cannot be edited stops them all.
    let settings_plan = setup::project_settings(&workspace)?;
    let mut client_plans = Vec::new();
    for client in &arguments.client {
        client_plans.push(client.plan(&workspace, &program)?);
    }
    if arguments.print {
        // With a client, only what goes into its file is printed, so that the output can be pasted there.
        return if client_plans.is_empty() { print_plans(&[settings_plan]) } else { print_plans(&client_plans) };
    }

    // Running `setup` says that the user trusts this project, so that its settings may choose servers. Registering
    // records that. `--project` in a client's entry would say it too, but several clients' entries do not have that.
    if !user_settings.projects.iter().any(|registered| is_same_project(&registered.root, &project.root)) {
        register_as(folders, &user_settings.free_name(&project.root), &project.root)?;
    }
    carry_out(&settings_plan)?;
    for plan in &client_plans {
        carry_out(plan)?;
    }
    print_next_steps(&arguments.client, &program)
}

fn print_plans(plans: &[Plan]) -> Result<(), Failure> {
    for plan in plans {
        process::print_error(&format!("For {}:", plan.file.display()));
        print(plan.addition.trim_end())?;
    }
    Ok(())
}

fn carry_out(plan: &Plan) -> Result<(), Failure> {
    let file = &plan.file;
    let Some(content) = &plan.content else { return print(&format!("{} is set up already", file.display())) };
    durable::replace_target(file, content).map_err(|error| durable::unwritable(file, &error))?;
    print(&format!("Wrote {}", file.display()))?;
    if let Some(path) = &plan.former_project {
        print(&format!("  Its entry is no longer for {path}"))?;
    }
    Ok(())
}

fn print_next_steps(clients: &[McpClient], program: &Program) -> Result<(), Failure> {
    if !program.is_on_path && clients.iter().any(|client| client.project_file().is_some()) {
        print(&format!("Put {} on PATH: a file that a team shares can only name it", program.path.display()))?;
    }
    for client in clients {
        print(client.next_step())?;
    }
    Ok(())
}
