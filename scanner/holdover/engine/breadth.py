"""Whether a standing grant amounts to running anything."""

import posixpath
import re

from holdover.model import Approval
from holdover.tool_calls.accesses import runs_commands

# Each runs whatever follows it, once these flags or subcommands are given.
_RUNNERS = re.compile(
    r"""(?:(?:ba|z|da|k|c|tc|fi)?sh|pwsh|powershell|cmd|python[\d.]*|pypy\d?|node|deno|bun|ruby|perl|php|lua|osascript
          |Rscript|tclsh|g?awk|eval|exec|source|env|sudo|doas|su|xargs|nohup|timeout|time|nice|watch|command|ssh|npx|bunx
          |uvx|(?:uv|poetry|pipx|pdm|conda|deno|docker|podman)\ run|(?:npm|pnpm|yarn|bundle|docker|kubectl)\ exec
          |(?:pnpm|yarn)\ dlx|docker)(?:\.exe)?
        (?:\ (?:-[a-z]{0,2}[cemr]|-[il]|--eval|-Command|/c|eval|-y|--))*""",
    re.VERBOSE | re.IGNORECASE,
)
_WRAPPERS = re.compile(r"\A(?:(?:sudo|env|nohup|time|command|(?:uv|poetry|pdm) run) |\w+=\S* )+(?=\S)")


def is_broad(grant: Approval) -> bool:
    if grant.stage != "standing":
        return False
    if grant.prompts_off:
        return True
    if grant.command is None:
        return grant.any_arguments and runs_commands(grant.tool or "")
    prefix, wildcard, _ = grant.command.partition("*")
    program, _, rest = _WRAPPERS.sub("", " ".join(prefix.strip(" \"'").split())).partition(" ")
    return bool(wildcard) and (not program or bool(_RUNNERS.fullmatch(f"{posixpath.basename(program)} {rest}".strip())))
