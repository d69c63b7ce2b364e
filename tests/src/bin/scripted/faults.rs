//! The ways in which a server goes wrong.

use std::io::Write;
use std::time::Duration;

use serde_json::{Value, json};
use symbridge_tests::script::Fault;

use crate::server::response;
use crate::wire::{self, Wire};

const HUGE_FRAME_BYTES: usize = 4 << 20;
/// Many times what a pipe holds.
const FLOOD_LINES: usize = 10_000;

/// Does what `fault` does before any reply.
pub(crate) fn strike(wire: &Wire, fault: Fault) {
    wire.script.record_event("fault", json!(fault));
    match fault {
        Fault::Hang => crate::linger(),
        Fault::HangNoisily => loop {
            wire::log(3, "still here");
            std::thread::sleep(Duration::from_millis(100));
        },
        Fault::Crash => {
            eprintln!("warming up\nUnhandled exception: the disk is on fire\n   at Server.Main()");
            std::process::exit(3);
        }
        Fault::Junk => {
            wire::write_raw(b"Welcome to the server!\n\n\xff\xfe\r\nContent-Length: soon\r\n\r\n");
            let strays = [r#"{"id":null,"error":{}}"#, r#"{"id":987654,"result":[]}"#, r#"{"method":"$/progress"}"#];
            ["null", "[]", "{", ""].iter().chain(&strays).for_each(|body| wire::write_frame(body.len(), body));
            wire::write_raw(b"no line end");
        }
        Fault::HugeFrame => wire::notify("telemetry/event", json!({ "data": "x".repeat(HUGE_FRAME_BYTES) })),
        Fault::FloodStderr => {
            let flood = format!("{}\n", "noise ".repeat(20)).repeat(FLOOD_LINES) + &"endless".repeat(FLOOD_LINES);
            std::io::stderr().write_all(flood.as_bytes()).unwrap();
        }
        _ => {}
    }
}

/// Sends `truth` as `fault` would have it.
pub(crate) fn spoil(fault: Fault, truth: Value) {
    let body = truth.to_string();
    let instead = |reply| wire::send(&response(&truth["id"], reply));
    match fault {
        Fault::Ignore => {}
        Fault::CrashMidReply => {
            wire::write_frame(body.len(), &body[..body.floor_char_boundary(body.len() / 2)]);
            std::process::exit(4);
        }
        Fault::NullResult => instead(Ok(Value::Null)),
        Fault::EmptyResult => instead(Ok(json!([]))),
        Fault::WrongShape => instead(Ok(json!({ "items": 7 }))),
        Fault::Error => instead(Err((-32603, "something broke\n   at Server.Handle()".into()))),
        Fault::ContentModified => instead(Err((-32801, "content modified".into()))),
        Fault::LengthTooShort => wire::write_frame(body.len() / 2, &body),
        Fault::LengthTooLong => wire::write_frame(body.len() + 40, &body),
        Fault::LengthAbsurd => wire::write_frame(usize::MAX, &body),
        Fault::DuplicateReply => {
            wire::send(&truth);
            instead(Ok(json!([])));
        }
        _ => wire::send(&truth),
    }
}
