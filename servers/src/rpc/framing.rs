//! Finds messages in a server's output, whatever else it prints there.

use std::io;

use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

const MAX_FRAME_BYTES: u64 = 128 << 20;
const MAX_LINE_BYTES: u64 = 64 << 10;
const LENGTH_HEADER: &str = "content-length:";

/// The next frame's body, or `None` at the end of the stream.
pub(super) async fn read_frame(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Vec<u8>>> {
    let (mut length, mut line) = (None, Vec::new());
    loop {
        line.clear();
        if (&mut *input).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await? == 0 {
            return Ok(None);
        }
        let text = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // A banner without a line end runs into the header.
        if let Some((_, value)) = text.rsplit_once(LENGTH_HEADER) {
            length = value.trim().parse::<u128>().ok();
        } else if let Some(length) = length.filter(|_| text.trim().is_empty()) {
            if length > MAX_FRAME_BYTES.into() {
                return Err(io::Error::other(format!("it announced a message of {length} bytes")));
            }
            // Memory grows with what arrives, not with what was announced.
            let mut body = Vec::new();
            let read = input.take(length as u64).read_to_end(&mut body).await?;
            return Ok((read as u128 == length).then_some(body));
        }
    }
}

pub(super) fn frame(message: &Value) -> Vec<u8> {
    let mut frame = message.to_string();
    frame.insert_str(0, &format!("Content-Length: {}\r\n\r\n", frame.len()));
    frame.into_bytes()
}

/// `body` as a message that async-lsp accepts, if it is a message at all.
pub(super) fn well_formed(body: &[u8]) -> Option<Value> {
    let text = String::from_utf8_lossy(body);
    let parsed = serde_json::from_str(&text).or_else(|_| serde_json::from_str(&without_surrogates(&text)));
    let Value::Object(mut fields) = parsed.ok()? else { return None };
    let is_id = |id: &Value| id.is_string() || id.as_i64().is_some_and(|number| i32::try_from(number).is_ok());
    let mut message = json!({ "jsonrpc": "2.0" });
    match (fields.remove("id").filter(is_id), fields.remove("method")) {
        (id, Some(method @ Value::String(_))) => {
            id.into_iter().for_each(|id| message["id"] = id);
            message["method"] = method;
            message["params"] = fields.remove("params").unwrap_or_default();
        }
        (Some(id), _) => {
            // Our own ids are numbers, and some servers quote them.
            message["id"] = id.as_str().and_then(|id| id.parse::<i32>().ok()).map_or(id, Value::from);
            match fields.remove("error").filter(|error| !error.is_null()) {
                None => message["result"] = fields.remove("result").unwrap_or_default(),
                Some(error) => {
                    let code = error["code"].as_i64().and_then(|code| i32::try_from(code).ok()).unwrap_or(-32603);
                    let text = error["message"].as_str().map_or_else(|| error.to_string(), str::to_owned);
                    message["error"] = json!({ "code": code, "message": text });
                }
            }
        }
        (None, _) => return None,
    }
    Some(message)
}

/// Servers written in UTF-16 languages cut strings inside a pair. Whole pairs are lost too, but
/// only in a message that could not be read otherwise.
fn without_surrogates(json: &str) -> String {
    let mut cleaned = String::with_capacity(json.len());
    let mut rest = json;
    while let Some((before, escape)) = rest.split_once('\\') {
        cleaned.push_str(before);
        let unit = escape.strip_prefix('u').and_then(|hex| u16::from_str_radix(hex.get(..4)?, 16).ok());
        if unit.is_some_and(|unit| (0xD800..=0xDFFF).contains(&unit)) {
            cleaned.push(char::REPLACEMENT_CHARACTER);
            rest = &escape[5..];
        } else {
            let (escaped, after) = escape.split_at(escape.ceil_char_boundary(1));
            cleaned.extend(["\\", escaped]);
            rest = after;
        }
    }
    cleaned + rest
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
