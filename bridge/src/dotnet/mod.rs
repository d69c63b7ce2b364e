//! Solutions and projects, read as files. MSBuild is never run to evaluate them.

mod project;
mod scope;
mod solution;

pub(crate) use scope::{Scope, is_choosable};

use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;

/// Fails with a phrase that follows the file's name.
fn read(index: &Index, file: &RelPath) -> Result<String, String> {
    match index.read_source(file) {
        Ok(source) => Ok(source.text().to_owned()),
        Err(_) if !file.under(index.root()).exists() => Err("does not exist".into()),
        Err(error) => Err(format!("cannot be read: {error}")),
    }
}

fn parse_xml(text: &str) -> Result<roxmltree::Document<'_>, String> {
    roxmltree::Document::parse(text.trim_start()).map_err(|error| format!("is not valid XML: {error}"))
}

/// A path as a solution or project in `folder` writes it.
fn locate(index: &Index, folder: &RelPath, written: &str) -> RelPath {
    let absolute = Some(std::path::Path::new(written.trim())).filter(|path| path.is_absolute());
    let path = absolute.map_or_else(|| folder.resolve(written.trim()).under(index.root()), |path| path.to_owned());
    // Going through the absolute path brings `../this-repository/App` back inside.
    RelPath::between(index.root(), &path).unwrap_or_else(|| folder.resolve(written.trim()))
}
