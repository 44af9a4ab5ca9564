"""What coding agents keep in their state folders and in workspaces."""

from holdover.adapters.listing import ForFiles, ForTables

TABLES: tuple[ForTables, ...] = ()
FILES = (
    ForFiles("claude_code.transcript", keys=("sessionId", "leafUuid", "pastedContents"), path=r"/projects/.*\.jsonl$"),
    ForFiles(
        "claude_code.side_files",
        path=r"/(?:projects|file-history|session-env|shell-snapshots|paste-cache|plans|todos|debug)/",
    ),
    ForFiles("claude_code.settings", keys=("permissions", "projects", "claudeAiOauth"), path=r"/\.claude/settings"),
    ForFiles("hooks", keys=("mcpServers",)),
    ForFiles("instructions", path=r"(?:\.(?:md|mdc|txt|toml)|rules|hints)$"),
)
