//! Reads the loosely shaped JSON that servers send.

use serde_json::Value;

/// The items of `value`. Anything but an array has none.
pub(crate) fn list_of(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        _ => &[],
    }
}
