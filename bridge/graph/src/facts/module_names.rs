//! Gives a file that is imported by its path, and its default export, the name under which an import finds it.

use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::Word;

/// The name by which an import refers to the file at `path`: `cart` for `shop/cart.ts` and for `cart/index.ts`.
pub(super) fn module_name(path: &RelPath, language: &Language) -> Word {
    let mut pieces = path.file_name().split('.');
    let stem = pieces.next().unwrap_or_default();
    let stands_for_folder = language.navigation.modules.stands_for_folder(stem);
    let mut name = if stands_for_folder { path.parent().file_name().to_owned() } else { stem.to_owned() };

    // Importing `cart` does not load `cart.test.ts`, so the test gets a name of its own.
    if pieces.any(|piece| matches!(piece, "test" | "spec")) {
        name.push_str(".test");
    }
    Word::of(&name)
}

/// A name for the default export of the file at `path`. It has spaces, so no name in code can be the same.
pub(super) fn default_export(path: &RelPath, language: &Language) -> Word {
    Word::of(&format!("default of {:?}", module_name(path, language)))
}
