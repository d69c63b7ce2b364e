//! The contract with the servers for Ruby, PHP and Elixir, as their source has it.

use super::*;

#[test]
fn ruby_lsp_confirms_only_the_calls_whose_receiver_it_knows() {
    let sandbox = crate::sandbox(&[
        ("orders.rb", "class Orders\n  def find(key)\n  end\n\n  def first\n    find(1)\n  end\nend\n"),
        ("users.rb", "class Users\n  def find(name)\n  end\n\n  def admin\n    find(0)\n  end\nend\n"),
        ("report.rb", "def report(source)\n  source.find(2)\nend\n"),
    ]);
    install(&sandbox, "ruby-lsp");
    let answer = sandbox.call(FIND_REFERENCES, json!({ "name_path": "Orders/find" }));
    assert_holds(&answer, "(partial: ");
    assert_eq!(places(&answer), (vec!["orders.rb:6".to_owned()], vec!["report.rb:2".to_owned()]), "{answer}");
}

#[test]
fn phpactor_is_kept_from_asking_what_it_would_save() {
    let sandbox = crate::sandbox(&[("orders.php", "<?php\nfunction find() {}\n")]);
    let script = install(&sandbox, "phpactor");
    let mut mcp = sandbox.serve();
    mcp.start_call(FIND_REFERENCES, json!({ "name_path": "find" }));
    let options = &script.await_received("initialize")["params"]["initializationOptions"];
    assert_eq!(options["language_server.enable_trust_check"], false);
    assert_eq!(options["language_server_configuration.auto_config"], false);
}

#[test]
fn elixir_ls_is_told_to_build_outside_the_project() {
    let sandbox = crate::sandbox(&[("orders.ex", "defmodule Orders do\n  def find, do: 1\nend\n")]);
    let script = install(&sandbox, "elixir-ls");
    let mut mcp = sandbox.serve();
    mcp.start_call(FIND_REFERENCES, json!({ "name_path": "find" }));
    let settings = &script.await_received("configured")["params"];
    let build_root = Path::new(settings["envVariables"]["MIX_BUILD_ROOT"].as_str().unwrap());
    assert!(build_root.starts_with(sandbox.home()), "{settings}");
}
