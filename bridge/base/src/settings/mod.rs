//! This module reads what users configure: per project, per user, and through environment variables.
//!
//! A settings file is edited only if reading it back gives exactly the intended change.

mod choices;
mod clean_env;
mod client_env;
mod env_options;
mod folders;
mod project;
mod user;
mod yaml;
mod yaml_edit;

pub use choices::{chosen_solutions, save_solutions};
pub use clean_env::cleaned;
pub use client_env::{ClientEnv, TOKEN_VARIABLE, Variables};
pub use env_options::EnvOptions;
pub use folders::{Folders, expand};
pub use project::{ProjectSettings, SETTINGS_FILES, ServerSettings};
pub use user::{UserSettings, folder_name};
pub use yaml::read_yaml;
