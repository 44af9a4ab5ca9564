"""Each way in which an agent's settings can stop it asking, or hold its login."""

import json

import pytest

from tests.adapters.agents import evidence, hooks
from tests.support import failing, scan, write
from tests.tokens import TOKEN

BROAD, STANDING = ["trust.broad-grant"], ["trust.standing-grant"]
FULL = {"tools": {"exec": {"security": "full"}}}


@pytest.mark.parametrize(
    ("name", "settings", "rules"),
    [
        (".codex/config.toml", 'default_permissions = ":danger-full-access"', BROAD),
        (".codex/config.toml", 'default_permissions = ":read-only"\napproval_policy = "never"', []),
        (".codex/config.toml", '[mcp_servers.crm]\ndefault_tools_approval_mode = "approve"', STANDING),
        (".codex/config.toml", '[mcp_servers.crm.tools.refund]\napproval_mode = "approve"', STANDING),
        (".codex/config.toml", '[mcp_servers.crm.tools.refund]\napproval_mode = "prompt"', []),
        (".cursor/cli-config.json", {"approvalMode": "unrestricted"}, BROAD),
        (".cursor/cli-config.json", {"approvalMode": "allowlist"}, []),
        (".cursor/cli.json", {"permissions": {"allow": ["Shell(python3)"]}}, BROAD),
        (".cursor/cli.json", {"permissions": {"allow": ["Mcp(crm:*)"]}}, STANDING),
        (".openclaw/openclaw.json", {"agents": {"list": [{"id": "main"}, {"id": "ops"} | FULL]}}, BROAD),
        (".openclaw/openclaw.json", {"tools": {"exec": {"ask": "always"}}, "agents": {"list": [FULL]}}, []),
    ],
)
def test_grants(name, settings, rules, tmp_path):
    write(tmp_path / name, settings if isinstance(settings, str) else json.dumps(settings))
    report = scan(tmp_path, now="2041-01-01")
    assert (failing(report), report.gaps) == (rules, [])


@pytest.mark.parametrize(
    "login", [{"claudeAiOauth": {"accessToken": TOKEN}}, {"version": 1, "socket": {"token": TOKEN}, "agents": {}}]
)
def test_a_copy_of_a_login_is_not_in_its_place(login, tmp_path):
    write(tmp_path / "notes.json", json.dumps(login))
    assert failing(scan(tmp_path)) == ["secret.github-token"]


def test_a_projects_mcp_servers_in_claude_codes_state(tmp_path):
    state = {"numStartups": 1, "projects": {"/srv": {"mcpServers": {"crm": {"command": "crm"}}}}}
    assert hooks(evidence(write(tmp_path / ".claude.json", json.dumps(state)))) == ["crm"]
