//! Compares two states of a project by declaration. Layout and comments are no difference.
//!
//! [`versions`] reads both texts of each changed file. `file_diff` compares the two texts of one file, which is
//! all that choosing tests needs. [`project_diff`] joins the files' results for a review: it finds what has moved,
//! and asks [`api`] what each change does to code outside the project.

pub mod api;
pub mod declaration;
pub(crate) mod file_diff;
mod header;
mod moves;
pub mod project_diff;
pub mod symbol_change;
#[cfg(test)]
mod tests;
mod tokens;
pub mod versions;
