//! These are the files of a project in which MCP clients keep the list of their servers.

pub const CLAUDE_CODE: &str = ".mcp.json";
pub const VSCODE: &str = ".vscode/mcp.json";
pub const CURSOR: &str = ".cursor/mcp.json";
pub const CODEX: &str = ".codex/config.toml";
pub const GEMINI: &str = ".gemini/settings.json";

pub const ALL: [&str; 5] = [CLAUDE_CODE, VSCODE, CURSOR, CODEX, GEMINI];
