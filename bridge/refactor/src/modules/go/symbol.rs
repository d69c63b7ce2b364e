//! This file prepares the move of a Go declaration to another file, of its own package or of another.

use symbridge_base::error::{Code, Result};
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::text::RelPath;
use symbridge_edit::imports::{self, Imported};
use symbridge_edit::{Draft, Obstacle, Obstacles};

use super::packages::Package;
use super::transfer::Transfer;
use crate::modules::shared::{Arrival, SymbolMove, sources_of};

/// A file whose name ends with one of these is built only for that platform. The rarer ones are left to the compiler.
const PLATFORMS: &[&str] = &["amd64", "arm", "arm64", "darwin", "freebsd", "js", "linux", "wasm", "windows"];

pub(crate) fn follow_symbol(draft: &mut Draft, moved: &SymbolMove, obstacles: &mut Obstacles) -> Result<Arrival> {
    let sources = sources_of(draft, Refactorer::Go);
    let old = Package::of_file(draft, &sources, &moved.from)?;
    let is_new_file = !draft.exists(&moved.to)?;
    let is_new_neighbour = is_new_file && moved.to.parent() == old.folder;
    let new = if is_new_neighbour { old.clone() } else { Package::of_file(draft, &sources, &moved.to)? };
    if let Some(receiver) = &moved.receiver
        && old != new
    {
        let problem = format!("a method has to stay in the package of its type, and {} is in another", moved.to);
        return Err(Code::InvalidArgument.error(format!("{problem}. Move {receiver}, which takes its methods along")));
    }

    let division = moved.divide(draft)?;
    let constraint = build_line(draft, &moved.from);
    let has_same_constraint = is_new_file || build_line(draft, &moved.to) == constraint;
    if !has_same_constraint || platform(&moved.from) != platform(&moved.to) {
        obstacles.add(
            Obstacle::OtherConditions,
            &division.file.document,
            division.pieces.first().map_or(0, |it| it.start),
        );
    }
    if old != new {
        Transfer { from: &old, to: &new, file: &moved.from, pieces: &division.pieces }
            .requalify(draft, &sources, obstacles)?;
    }

    let constraint = constraint.map(|line| line + "\n\n").unwrap_or_default();
    let mut arrival = Arrival { heading: format!("{constraint}package {}\n\n", new.name), ..Arrival::default() };
    let division = moved.divide(draft)?;
    // A method's name hides no package, so `log` can call `log.Println`.
    let needs = division.needs(if moved.receiver.is_some() { "" } else { &moved.name });
    for placed in imports::all(&division.file) {
        let local = placed.name.local_name(Refactorer::Go);
        let is_needed = local.is_some_and(|local| needs.contains(local));
        // A package need not be called as its path suggests. An import that seems unused is copied, and the compiler
        // then says in which of the two files it is.
        let is_unexplained =
            placed.name.what != Imported::Nothing && !is_needed && !local.is_some_and(|it| division.rest_uses(it));
        if is_needed && !local.is_some_and(|local| division.rest_uses(local)) {
            arrival.old_file_loses.push(placed.name.clone());
        }
        if is_needed || is_unexplained {
            arrival.imports.push(placed.name);
        }
    }
    Ok(arrival)
}

fn build_line(draft: &Draft, path: &RelPath) -> Option<String> {
    draft.peek(path)?.text().lines().find(|line| line.starts_with("//go:build ")).map(str::to_owned)
}

fn platform(path: &RelPath) -> Option<&str> {
    let (_, last) = path.stem().trim_end_matches("_test").rsplit_once('_')?;
    PLATFORMS.iter().copied().find(|platform| *platform == last)
}
