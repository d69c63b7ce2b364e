//! The message loop, and what every server does alike.

use serde_json::{Value, json};
use symbridge_tests::script::Fault;

use crate::faults;
use crate::wire::{self, Wire};

pub(crate) type Reply = Result<Value, (i32, String)>;

/// One real server's ways.
pub(crate) trait Persona {
    fn request(&mut self, wire: &mut Wire, method: &str, params: &Value) -> Reply;
    fn notification(&mut self, wire: &mut Wire, method: &str, params: &Value);
    /// Goes on with what it does in the background.
    fn tick(&mut self, _: &mut Wire) {}
}

pub(crate) fn unknown(method: &str) -> Reply {
    Err((-32601, format!("No method by the name '{method}' is found.")))
}

pub(crate) fn serve(mut wire: Wire, mut persona: Box<dyn Persona>) -> ! {
    let (mut late, mut cancellable, mut is_shut_down) = (Vec::new(), Vec::new(), false);
    loop {
        persona.tick(&mut wire);
        let Some(message) = wire.next() else { continue };
        let (Some(method), params) = (message["method"].as_str(), &message["params"]) else { continue };
        let fault = wire.script.take_fault(method);
        fault.into_iter().for_each(|fault| faults::strike(&wire, fault));
        let Some(id) = message.get("id") else {
            match method {
                "exit" if fault.is_some() => {}
                "exit" if is_shut_down => std::process::exit(0),
                "exit" => wire.die("exit came before shutdown"),
                "$/cancelRequest" if cancellable.contains(&params["id"]) => {
                    wire::send(&response(&params["id"], Err((-32800, "cancelled".into()))));
                }
                _ => persona.notification(&mut wire, method, params),
            }
            continue;
        };
        late.drain(..).for_each(|response| wire::send(&response));
        let reply = match method {
            _ if is_shut_down => Err((-32600, "the server is shutting down".into())),
            "shutdown" => Ok(Value::Null),
            _ => persona.request(&mut wire, method, params),
        };
        is_shut_down |= method == "shutdown";
        match fault {
            None => wire::send(&response(id, reply)),
            Some(Fault::AwaitCancellation) => cancellable.push(id.clone()),
            Some(Fault::LateReply) => late.push(response(id, reply)),
            Some(fault) => faults::spoil(fault, response(id, reply)),
        }
    }
}

pub(crate) fn response(id: &Value, reply: Reply) -> Value {
    match reply {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err((code, message)) => json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } }),
    }
}

/// The answer to `initialize` of a server with the usual features and those of `more`.
pub(crate) fn capabilities(more: &[&str]) -> Value {
    let mut capabilities = json!({ "textDocumentSync": { "openClose": true, "change": 2 } });
    for feature in ["definition", "references", "documentSymbol", "hover", "implementation"].iter().chain(more) {
        capabilities[format!("{feature}Provider")] = true.into();
    }
    json!({ "capabilities": capabilities })
}
