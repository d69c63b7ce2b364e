//! These tests show what counts as a secret, and what does not.

use super::redaction::{count_markers, redact};

/// Looks random, and is no one's secret.
fn noise(length: usize) -> String {
    let alphabet: Vec<char> = ('a'..='z').chain('A'..='Z').chain('0'..='9').collect();
    (0..length).map(|at| alphabet[at * 27 % alphabet.len()]).collect()
}

#[test]
fn each_kind_of_secret_gives_way_to_its_marker() {
    let fake = |length: usize| "FAKE".repeat(length / 4);
    let cases = [
        ("id = \"§\"", format!("AKIA{}", fake(16)), "aws-access-key"),
        ("use(§)", format!("ghp_{}", fake(36)), "github-token"),
        ("use(§)", format!("glpat-{}", fake(20)), "gitlab-token"),
        ("?key=§&", format!("AIza{}000", fake(32)), "google-api-key"),
        ("'§'", format!("xoxb-0-{}", fake(12)), "slack-token"),
        ("https://hooks.slack.com/services/§", format!("T0/B0/{}", fake(24)), "slack-token"),
        ("// §", format!("sk_live_{}", fake(24)), "stripe-key"),
        ("\"§\"", format!("eyJ{0}.eyJ{0}.{0}", fake(12)), "jwt"),
        ("// §", format!("npm_{}", noise(36)), "api-token"),
        ("\"Bearer §\"", noise(24), "api-token"),
        ("postgres://admin:§@db/shop", fake(8), "password"),
        ("\"Server=é;User Id=sa;Password=§;Pooling=true\"", fake(8) + "é", "password"),
        ("\"Pwd=§; Host=db\"", fake(8), "password"),
        ("const string DbPassword = \"§\";", fake(8) + "1!", "secret"),
        ("password\t=\t'§'", "sesame".into(), "secret"),
        ("public string Password { get; set; } = \"§\";", "open sesame".into(), "secret"),
        ("DB_PASS = os.getenv(\"PW\", \"§\")", "$esame1".into(), "secret"),
        ("dbPassword = process.env.PW ?? '§'", "#sesame".into(), "secret"),
        ("SECRET_KEY_BASE = b'§'", "sesame".into(), "secret"),
        ("\"Jwt\": { \"Key\": \"§\" }", fake(16) + "1", "secret"),
        ("+      POSTGRES_PASSWORD: §\n", "sesame".into(), "secret"),
        ("<Password>§</Password>", "sesame".into(), "secret"),
        ("const API_KEY: &str = \"§\";", fake(8) + "1", "secret"),
        ("{ \"client_secret\": \"§\" }", fake(8) + "1", "secret"),
        ("<add key=\"ApiKey\" value=\"§\" />", fake(8) + "1", "secret"),
        ("export DEPLOY_TOKEN=§\r\n", fake(8) + "1", "secret"),
        ("  api_key: §\n", noise(20), "secret"),
        ("Sign(\"§\")", noise(44), "random-text"),
    ];
    for (code, secret, kind) in cases {
        let shown = redact(&code.replace('§', &secret)).into_owned();
        assert_eq!(shown, code.replace('§', &format!("[REDACTED:{kind}]")));
        assert_eq!((count_markers(&shown), &*redact(&shown)), (1, &*shown));
    }
}

#[test]
fn a_private_key_keeps_its_lines() {
    let (label, line) = ("RSA PRIVATE KEY-----", "FAKE".repeat(16));
    for joint in ["\n", "\r\n", "\\n\" +\n    \""] {
        let text =
            format!("k = \"-----BEGIN {label}{joint}{line}{joint}{line}{joint}FAKE=={joint}-----END {label}\";\nnext");
        let shown = redact(&text);
        assert!(!shown.contains("FAKE") && shown.ends_with("KEY-----\";\nnext"), "{shown}");
        assert_eq!((shown.lines().count(), count_markers(&shown)), (text.lines().count(), 1));
    }
}

#[test]
fn ordinary_code_is_left_alone() {
    let ordinary = r#"
        var token = await GetTokenAsync(cancellationToken); password = sha256Password
        const string Token = "access_token", ApiKey = "X-Api-Key", Secret = "Jwt:Secret";
        const string Password = "user_password", pwd = "/home/me";
        token = "NUMBER"; errors = { password: "Required", newPassword: "string", pwd: "Wrong password" }
        id-token: write
        password: str
        self.password = entered
        var text = $"Host={host};Password={password}" + "Server=db;Password=" + password;
        var url = "https://user:password@host/" + `redis://:${secret}@host` + "http://host:8080/a@b";
        if (line.StartsWith("-----BEGIN PRIVATE KEY-----")) { Read(line); }
        alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
        name = "Should_ReturnQuickJson256_WhenTheBufferOverflowsX64", id = "3f2504e0-4f89-11d3-9a0c-0305e82c3301"
        digest = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
        token: Base64UrlEncodedAccessToken
        export API_TOKEN=${TOKEN_2}
        log("[REDACTED]", "[REDACTED:name]")
    "#;
    assert_eq!((&*redact(ordinary), count_markers(ordinary)), (ordinary, 0));
}
