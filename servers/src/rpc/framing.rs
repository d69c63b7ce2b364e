//! Finds messages in a server's output, whatever else it prints there, and repairs the slightly wrong ones.
//!
//! A *frame* is one message as it is sent: the header `Content-Length: N`, an empty line, and N bytes of JSON.

use std::io;

use serde_json::{Map, Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

const MAX_FRAME_BYTES: u64 = 128 << 20;
const MAX_LINE_BYTES: u64 = 64 << 10;
const LENGTH_HEADER: &str = "content-length:";
/// JSON-RPC's code for an internal error.
const INTERNAL_ERROR: i32 = -32603;

/// Reads the next frame's body, or `None` at the end of the stream. Lines that belong to no frame are skipped.
pub(super) async fn read_frame(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Vec<u8>>> {
    let mut announced_length = None;
    let mut line = Vec::new();
    loop {
        line.clear();
        if (&mut *input).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await? == 0 {
            return Ok(None);
        }

        let text = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // The header need not start the line: a banner without a line end runs into it.
        if let Some((_, value)) = text.rsplit_once(LENGTH_HEADER) {
            // The type is this wide so that an absurd length still parses, and is refused rather than skipped as junk.
            announced_length = value.trim().parse::<u128>().ok();
        } else if let Some(length) = announced_length
            && text.trim().is_empty()
        {
            return read_body(input, length).await;
        }
    }
}

/// Reads `length` bytes, or returns `None` if the stream ends first.
async fn read_body(input: &mut (impl AsyncBufRead + Unpin), length: u128) -> io::Result<Option<Vec<u8>>> {
    if length > MAX_FRAME_BYTES.into() {
        return Err(io::Error::other(format!("it announced a message of {length} bytes")));
    }
    // Memory grows with what arrives, not with what was announced.
    let mut body = Vec::new();
    let read = input.take(length as u64).read_to_end(&mut body).await?;
    if read as u128 != length {
        return Ok(None);
    }
    Ok(Some(body))
}

/// Writes `message` with its header.
pub(super) fn frame(message: &Value) -> Vec<u8> {
    let mut frame = message.to_string();
    frame.insert_str(0, &format!("Content-Length: {}\r\n\r\n", frame.len()));
    frame.into_bytes()
}

/// Rewrites `body` as a message that async-lsp accepts. Returns `None` if it is no message at all.
pub(super) fn well_formed(body: &[u8]) -> Option<Value> {
    let text = String::from_utf8_lossy(body);
    let parsed = serde_json::from_str(&text).or_else(|_| serde_json::from_str(&without_surrogates(&text)));
    let Ok(Value::Object(mut fields)) = parsed else { return None };

    let id = fields.remove("id").filter(is_usable_id);
    match fields.remove("method") {
        Some(Value::String(method)) => Some(request_or_notification(id, method, fields)),
        _ => Some(response(id?, fields)),
    }
}

/// Whether async-lsp can read `id`, which it takes only as a string or a 32-bit number.
fn is_usable_id(id: &Value) -> bool {
    id.is_string() || as_i32(id).is_some()
}

fn as_i32(value: &Value) -> Option<i32> {
    value.as_i64()?.try_into().ok()
}

fn request_or_notification(id: Option<Value>, method: String, mut fields: Map<String, Value>) -> Value {
    let mut message = json!({ "jsonrpc": "2.0" });
    if let Some(id) = id {
        message["id"] = id;
    }
    message["method"] = method.into();
    message["params"] = fields.remove("params").unwrap_or_default();
    message
}

/// Builds a reply that has exactly one of `result` and `error`, and whose error has a code and a message.
fn response(mut id: Value, mut fields: Map<String, Value>) -> Value {
    // Our own ids are numbers, and some servers quote them.
    if let Some(quoted) = id.as_str()
        && let Ok(number) = quoted.parse::<i32>()
    {
        id = number.into();
    }

    let mut message = json!({ "jsonrpc": "2.0", "id": id });
    match fields.remove("error") {
        None | Some(Value::Null) => message["result"] = fields.remove("result").unwrap_or_default(),
        Some(error) => {
            let code = as_i32(&error["code"]).unwrap_or(INTERNAL_ERROR);
            let text = match error["message"].as_str() {
                Some(text) => text.to_owned(),
                None => error.to_string(),
            };
            message["error"] = json!({ "code": code, "message": text });
        }
    }
    message
}

/// Replaces each escaped surrogate in `json`, such as `\ud83d`, with U+FFFD.
///
/// A server whose strings are UTF-16 may cut one in the middle of a surrogate pair, and serde_json rejects the half
/// that is left. Whole pairs are replaced too, but only in a message that could not be read otherwise.
fn without_surrogates(json: &str) -> String {
    let mut cleaned = String::with_capacity(json.len());
    let mut rest = json;
    while let Some((before, escape)) = rest.split_once('\\') {
        cleaned.push_str(before);
        if let Some(after) = strip_surrogate(escape) {
            cleaned.push(char::REPLACEMENT_CHARACTER);
            rest = after;
        } else {
            // The escaped character is copied too, so that the second half of `\\` does not start an escape.
            let (escaped, after) = escape.split_at(escape.ceil_char_boundary(1));
            cleaned.push('\\');
            cleaned.push_str(escaped);
            rest = after;
        }
    }
    cleaned + rest
}

/// The rest of `escape`, if that starts with a surrogate such as `ud83d`.
fn strip_surrogate(escape: &str) -> Option<&str> {
    let (digits, rest) = escape.strip_prefix('u')?.split_at_checked(4)?;
    match u16::from_str_radix(digits, 16) {
        Ok(0xD800..=0xDFFF) => Some(rest),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn bodies(mut stream: &[u8]) -> io::Result<Vec<String>> {
        let mut bodies = Vec::new();
        while let Some(body) = read_frame(&mut stream).await? {
            bodies.push(String::from_utf8_lossy(&body).into_owned());
        }
        Ok(bodies)
    }

    #[tokio::test]
    async fn frames_are_found_among_junk() {
        let stream = b"Welcome!\n\nready Content-Length: 2\r\nContent-Type: x\r\n\r\n{}\xff\ncontent-length:4\n\nnull";
        assert_eq!(bodies(stream).await.unwrap(), ["{}", "null"]);
    }

    #[tokio::test]
    async fn a_short_length_costs_one_message() {
        let stream = b"Content-Length: 3\r\n\r\n{\"a\":1}Content-Length: 2\r\n\r\n{}";
        assert_eq!(bodies(stream).await.unwrap(), ["{\"a", "{}"]);
    }

    #[tokio::test]
    async fn an_absurd_length_is_refused_and_a_cut_body_is_no_message() {
        assert!(bodies(b"Content-Length: 99999999999999999999\r\n\r\n").await.is_err());
        assert_eq!(bodies(b"Content-Length: 9\r\n\r\n{}").await.unwrap(), [""; 0]);
    }

    #[test]
    fn messages_are_repaired_or_dropped() {
        let check = |body: &str| well_formed(body.as_bytes()).map(|message| message.to_string());
        assert_eq!(
            check(r#"{"id":"7","result":"\ud83d \\ud83d"}"#).unwrap(),
            r#"{"jsonrpc":"2.0","id":7,"result":"� \\ud83d"}"#
        );
        assert_eq!(
            check(r#"{"id":1,"error":"no"}"#).unwrap(),
            r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32603,"message":"\"no\""}}"#
        );
        for dropped in ["null", "[]", "{", r#"{"id":null,"error":{"code":1,"message":""}}"#, "\"\\"] {
            assert_eq!(check(dropped), None, "{dropped}");
        }
    }

    #[test]
    fn fuzzed_output_gives_only_messages_that_can_be_handled() {
        let messages = [
            json!({ "id": "7", "result": "\\ud83d" }),
            json!({ "method": "a", "params": [1] }),
            json!({ "id": 1, "error": { "code": 2 } }),
        ];
        let stream = String::from_utf8(messages.iter().flat_map(frame).collect()).unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        crate::fuzzer::fuzz(&[&stream, r#"{"id":2,"result":"\ud83d\u00e9"}"#], |text| {
            let found = runtime.block_on(bodies(text.as_bytes())).unwrap_or_default();
            for message in found.iter().map(String::as_bytes).chain([text.as_bytes()]).filter_map(well_formed) {
                assert!(
                    message["method"].is_string() || message.get("result").is_some() != message.get("error").is_some()
                );
            }
        });
    }
}
