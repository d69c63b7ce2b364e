use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds, assert_lacks};

use crate::sandbox;

const FILES: [(&str, &str); 3] = [
    ("Web/Web.csproj", "<Project Sdk=\"Microsoft.NET.Sdk.Web\" />"),
    ("Web/App.cs", "s.AddScoped<IMail, Mail>();\nclass Mail { int Size(bool a) => a ? 1 : 2; }"),
    ("tool.py", "def run():\n    pass\n"),
];

/// Serves `repository` at `/shop.git` on the loopback address, and passes on the body of each request.
fn serve(repository: &Path) -> (String, Receiver<String>) {
    let (listener, repository) = (TcpListener::bind("127.0.0.1:0").unwrap(), repository.to_owned());
    let (url, (bodies, received)) = (format!("http://{}/shop.git", listener.local_addr().unwrap()), channel());
    std::thread::spawn(move || listener.incoming().flatten().try_for_each(|it| bodies.send(respond(it, &repository))));
    (url, received)
}

fn respond(mut stream: TcpStream, repository: &Path) -> String {
    let mut reader = BufReader::new(&stream);
    let head: Vec<String> = (&mut reader).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
    let length = head.iter().find_map(|it| it.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    if !head[0].contains(" /shop.git/") {
        stream.write_all(b"HTTP/1.0 404 Not Found\r\n\r\n").unwrap();
        return String::new();
    }
    let (options, kind, start): (&[&str], _, _) = match head[0].starts_with("GET") {
        true => (&["--advertise-refs"], "advertisement", "001e# service=git-upload-pack\n0000"),
        false => (&[], "result", ""),
    };
    let mut git = Command::new("git");
    git.args(["upload-pack", "--stateless-rpc"]).args(options).arg(repository).stderr(Stdio::null());
    let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    git.stdin.take().unwrap().write_all(&body).unwrap();
    write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: application/x-git-upload-pack-{kind}\r\n\r\n{start}").unwrap();
    stream.write_all(&git.wait_with_output().unwrap().stdout).unwrap();
    String::from_utf8_lossy(&body).into_owned()
}

fn clones(sandbox: &Sandbox) -> usize {
    sandbox.home().join("cache/clones").read_dir().unwrap().count()
}

#[test]
fn a_url_is_cloned_shallowly_analyzed_and_removed() {
    let (remote, user) = (sandbox(&FILES), sandbox(&[("private.py", "def private(): pass")]).with_programs(&["git"]));
    std::os::unix::fs::symlink(user.root.join("private.py"), remote.root.join("link.py")).unwrap();
    remote.commit_all();
    remote.git(&["branch", "old"]);
    remote.write("later.py", "def later(): pass\n");
    remote.commit_all();
    let (url, requests) = serve(&remote.root);
    let answer = user.call("analyze_solution", json!({ "path_or_git": url }));
    for part in
        [&format!("{url} at "), "1 .NET project: Web", "wiring: 1 registration", "Mail/Size: complexity 2", "later.py"]
    {
        assert_holds(&answer, part);
    }
    assert_lacks(&answer, "private");
    assert!(requests.try_iter().any(|it| it.contains("deepen 1")));
    assert_lacks(&user.call("analyze_solution", json!({ "path_or_git": url, "branch": "old" })), "later.py");
    assert_eq!(clones(&user), 0);
}

#[test]
fn a_clone_that_fails_leaves_nothing_and_shows_no_login() {
    let (remote, user) = (sandbox(&FILES), sandbox(&[]).with_programs(&["git"]));
    remote.commit_all();
    let ((url, _requests), mut client) = (serve(&remote.root), user.serve());
    let missing = url.replace("shop", "none").replace("://", "://me:hidden@");
    let failure = client.error("analyze_solution", json!({ "path_or_git": missing }));
    assert_holds(&failure, "/none.git cannot be cloned");
    assert_lacks(&failure, "hidden");
    assert_holds(
        &client.error("analyze_solution", json!({ "path_or_git": url, "branch": "none" })),
        "cannot be cloned",
    );
    let bad = [
        json!({ "path_or_git": url, "branch": "--bare" }),
        json!({ "path_or_git": format!("file://{}", remote.root.display()) }),
    ];
    for arguments in bad {
        assert_holds(&client.error("analyze_solution", arguments), "invalid_argument:");
    }
    assert_eq!(clones(&user), 0);
}

#[test]
fn a_path_is_analyzed_where_it_is() {
    let sandbox = sandbox(&FILES);
    let whole = sandbox.call("analyze_solution", json!({ "path_or_git": "." }));
    assert_holds(&whole, ": 2 files, 4 lines of code, 3 functions (syntax)");
    assert_holds(&whole, "not compiled");
    let project = sandbox.call("analyze_solution", json!({ "path_or_git": "Web/Web.csproj", "compile": true }));
    assert_holds(&project, "Web: 1 file, ");
    assert_holds(&project, "0 diagnostics (partial: ");
}
