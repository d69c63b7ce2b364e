//! This module tells random text, as keys are, from names and words.

/// Random text changes between lower case, upper case and digits at this share of its characters, or more.
const MIN_CHANGES_PERCENT: usize = 28;
/// The least entropy of a key, in bits a character. This leaves out hashes, since hexadecimal text has at most 4.
const MIN_KEY_ENTROPY: f64 = 4.5;

/// Whether `text` looks random, which is to say that it often changes between lower case, upper case and digits.
///
/// `x7Kq2mZp` does. Names, paths and alphabets have long runs of one class.
pub(super) fn is_random(text: &str) -> bool {
    // A digest such as a lock file's `sha512-...` is random, and no secret. OpenShift's `sha256~...` is a token.
    let after_algorithm = text.strip_prefix("sha").map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    if after_algorithm.is_some_and(|rest| rest.starts_with(['-', ':', '=', '/'])) {
        return false;
    }
    let bytes: Vec<u8> = text.bytes().filter(u8::is_ascii_alphanumeric).collect();
    let changes = bytes.windows(2).filter(|pair| changes_class(pair[0], pair[1])).count();
    changes * 100 >= bytes.len() * MIN_CHANGES_PERCENT
}

/// Whether `text` is so random that it counts as a secret with nothing around it to say so.
pub(super) fn is_key_material(text: &str) -> bool {
    is_random(text) && entropy(text) >= MIN_KEY_ENTROPY
}

/// Whether two letters or digits in a row are of different classes. The start of a word with a capital does not count.
fn changes_class(first: u8, second: u8) -> bool {
    let begins_word = first.is_ascii_uppercase() && second.is_ascii_lowercase();
    let is_same_class =
        first.is_ascii_lowercase() == second.is_ascii_lowercase() && first.is_ascii_digit() == second.is_ascii_digit();
    !is_same_class && !begins_word
}

/// Returns the Shannon entropy of `text`, in bits a character.
fn entropy(text: &str) -> f64 {
    let mut counts = [0_u32; 256];
    for byte in text.bytes() {
        counts[usize::from(byte)] += 1;
    }
    let mut entropy = 0.0;
    for count in counts {
        if count > 0 {
            let share = f64::from(count) / text.len() as f64;
            entropy -= share * share.log2();
        }
    }
    entropy
}
