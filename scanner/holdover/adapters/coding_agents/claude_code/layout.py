"""Where a file lies in Claude Code's state folder."""

from holdover.sources.file import File

_BESIDE_PROJECTS = frozenset(
    {"history.jsonl", "file-history", "session-env", "shell-snapshots", "paste-cache", "plans", "todos", "debug"}
)


def inside_state_folder(file: File) -> tuple[str, ...] | None:
    """The file's path below the state folder, if it is in one."""
    parts = file.place.parts
    for index in range(len(parts) - 3, -1, -1):
        # A project's folder is its working directory, with dashes for slashes and colons.
        if parts[index] == "projects" and (parts[index + 1].startswith("-") or parts[index + 1][1:3] == "--"):
            return parts[index:]
    # CLAUDE_CONFIG_DIR can give the folder any name.
    for depth in range(1, min(4, len(parts))):
        if parts[-depth] in _BESIDE_PROJECTS and (
            parts[-depth - 1] == ".claude" or any(file.local.parents[depth - 1].glob("projects/-*"))
        ):
            return parts[-depth:]
    return None
