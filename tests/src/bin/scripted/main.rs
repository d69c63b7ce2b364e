//! A language server for tests. It answers truly by matching words, behaves as the real server
//! under whose name it is started, and fails as its [`Script`] says.

#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod answers;
mod checks;
mod csharp_ls;
mod declarations;
mod dotnet;
mod faults;
mod files;
mod hierarchies;
mod plain;
mod roslyn;
mod roslyn_load;
mod server;
mod symbols;
mod wire;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;
use symbridge_tests::script::{START, Script};

use server::Persona;
use wire::Wire;

/// Makes it a server's child, which ends only when it is killed or long after its test.
const AS_CHILD: &str = "--as-child";
const LONGER_THAN_ANY_TEST: Duration = Duration::from_secs(900);

fn main() {
    let mut arguments = std::env::args();
    let script = Script::of(PathBuf::from(arguments.next().unwrap()));
    let arguments: Vec<String> = arguments.collect();
    let name = script.program.file_stem().unwrap().to_string_lossy().into_owned();
    match arguments.first().map(String::as_str) {
        Some(AS_CHILD) => linger(),
        Some("--version") => return wire::write_raw(format!("{name} 0.26.0\n").as_bytes()),
        _ if name == "dotnet" => return dotnet::run(&script, &arguments),
        _ => {}
    }
    // It shares the server's output, as a build host does, and so keeps that pipe open.
    let child = Command::new(std::env::current_exe().unwrap()).arg(AS_CHILD).stdin(Stdio::null()).spawn();
    let processes = [std::process::id(), child.unwrap().id()];
    let environment: serde_json::Map<_, _> = std::env::vars().map(|(name, value)| (name, value.into())).collect();
    script.record_event(START, json!({ "processes": processes, "arguments": arguments, "environment": environment }));

    let wire = Wire::new(script);
    if let Some(fault) = wire.script.take_fault(START) {
        faults::strike(&wire, fault);
    }
    let persona: Box<dyn Persona> = match &*name {
        "roslyn-language-server" => Box::new(roslyn::Roslyn::new(&wire, &arguments)),
        "csharp-ls" => Box::new(csharp_ls::CsharpLs::new(&wire, &arguments)),
        _ => Box::new(plain::Plain::default()),
    };
    server::serve(wire, persona);
}

fn linger() -> ! {
    std::thread::sleep(LONGER_THAN_ANY_TEST);
    std::process::exit(1)
}
