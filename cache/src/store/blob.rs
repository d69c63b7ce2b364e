//! Encodes the values that are stored: a checksum, and then the value in postcard, compressed with LZ4.
//!
//! The checksum is there because SQLite does not notice damage inside a value.

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

/// LZ4 data cannot unpack to more than this many times its size. A larger claimed size is forged, and is not allocated.
const MAX_EXPANSION: usize = 255;

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    let packed = lz4_flex::compress_prepend_size(&postcard::to_stdvec(value).unwrap_or_default());
    [&xxh3_64(&packed).to_le_bytes()[..], &packed].concat()
}

/// The value in `bytes`, or `None` if they are damaged.
pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (size, body) = checked(bytes)?.split_first_chunk()?;
    let size = u32::from_le_bytes(*size) as usize;
    if size > body.len() * MAX_EXPANSION {
        return None;
    }
    postcard::from_bytes(&lz4_flex::decompress(body, size).ok()?).ok()
}

/// What follows the checksum, if it matches.
pub(super) fn checked(bytes: &[u8]) -> Option<&[u8]> {
    let (checksum, packed) = bytes.split_first_chunk()?;
    if u64::from_le_bytes(*checksum) == xxh3_64(packed) { Some(packed) } else { None }
}
