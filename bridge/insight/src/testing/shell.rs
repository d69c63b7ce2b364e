//! Writes commands for a POSIX shell.

/// `word` as one argument, in quotes only if it needs them.
pub(super) fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-./:=,+".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// `words` as arguments with spaces between them.
pub(super) fn joined(words: &[String]) -> String {
    let arguments: Vec<String> = words.iter().map(|word| quoted(word)).collect();
    arguments.join(" ")
}
