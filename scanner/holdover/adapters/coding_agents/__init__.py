"""What coding agents keep in their state folders and in workspaces."""

from holdover.adapters.listing import ForFiles, ForTables

TABLES = (
    ForTables("codex.databases", ("rollout_path", "thread_items", "stage1_outputs", "process_uuid")),
    ForTables("cursor.database", ("cursorDiskKV",)),
    ForTables("openclaw.database", ("transcript_events", "exec_approvals_config")),
    ForTables("opencode.database", ("part", "session_message")),
)
FILES = (
    ForFiles("codex.rollout", keys=("payload", "instructions")),
    ForFiles(
        "codex.side_files",
        keys=("ts",),
        path=r"/(?:rollout-|shell_snapshots/|memories/.*\.md$|(?:history|session_index)\.jsonl$|auth\.json$)",
    ),
    ForFiles("codex.settings", path=r"(?:/config\.toml|/hooks\.json|\.rules)$"),
    ForFiles("gemini_cli.chat", keys=("projectHash",)),
    ForFiles(
        "gemini_cli.side_files",
        keys=("clientHistory", "authType"),
        path=r"/tmp/[^/]+/(?:(?:chats|checkpoints|tool-outputs|memory)/|logs\.jsonl?$|checkpoint-|\.project_root$)",
    ),
    ForFiles(
        "gemini_cli.settings",
        path=r"/(?:policies/.*\.toml|(?:settings|projects|trusted\w+|oauth_creds|mcp-oauth-tokens|gemini-\w+)\.json)$",
    ),
    ForFiles("cursor.transcript", keys=("role",), path=r"/agent-transcripts/"),
    ForFiles("cursor.settings", path=r"/(?:agent-tools/|(?:permissions|cli|cli-config|mcp|hooks)\.json$)"),
    ForFiles("openclaw.session_files", keys=("cwd",), path=r"/sessions\.json$"),
    ForFiles(
        "openclaw.settings",
        keys=("socket",),
        path=r"/(?:(?:openclaw|exec-approvals|auth-profiles)\.json$|credentials/)",
    ),
    ForFiles("openclaw.memory", path=r"/workspace[^/]*/(?:memory/.*|MEMORY)\.md$", starts=(b"# Session: ",)),
    ForFiles("opencode.storage", path=r"/storage/(?:session|message|part)/[^/]+/[^/]+\.json$"),
    ForFiles("opencode.settings", path=r"/opencode\.jsonc?$"),
    ForFiles("aider", path=r"/\.aider\.", starts=(b"# aider chat", b"\n# aider chat", b"\r\n# aider chat")),
    ForFiles(
        "otel.export",
        keys=("resourceSpans", "resourceLogs", "resource_spans", "resource_logs"),
        starts=(b'{"resourceSpans"', b'{"resourceLogs"'),
    ),
    ForFiles("gh_aw.repository", path=r"/\.git/(?:HEAD|config|hooks/[^/]+)$"),
    ForFiles("gh_aw.files", path=r"/gh-aw/(?:cache|repo)-memory[^/]*/"),
    # These hold whatever a tool or a person supplied, which may name a `sessionId` too.
    ForFiles("claude_code.side_files", path=r"/(?:tool-results|paste-cache|file-history/[^/]+)/[^/]+$"),
    ForFiles("claude_code.transcript", keys=("sessionId", "leafUuid", "pastedContents"), path=r"/projects/.*\.jsonl$"),
    ForFiles(
        "claude_code.side_files",
        path=r"/(?:projects|file-history|session-env|shell-snapshots|paste-cache|plans|todos|debug)/",
    ),
    ForFiles("claude_code.settings", keys=("permissions", "projects", "claudeAiOauth"), path=r"/\.claude/settings"),
    ForFiles("hooks", keys=("mcpServers",)),
    ForFiles("instructions", path=r"(?:\.(?:md|mdc|txt|toml)|rules|hints)$"),
)
