import json

from tests.adapters.memory_stores import copy_of, leak_route, messages, scan, write_leak
from tests.support import found
from tests.tokens import TOKEN


def test_a_healthy_graph(tmp_path):
    report = scan(copy_of("mcp-memory", tmp_path))
    assert (report.findings, report.gaps) == ([], [])
    assert [(store.format, store.records) for store in report.stores] == [("mcp-memory", 3)]


def test_a_leak_through_the_graph_that_all_share(tmp_path):
    folder = copy_of("mcp-memory", tmp_path)
    write_leak(folder)
    report = scan(folder)
    assert leak_route(report)["via"][0] == "memory.jsonl"
    assert len(found(report, "scope.shared-state")) == 1


def test_secrets_orphans_and_unknown_lines(tmp_path):
    graph = copy_of("mcp-memory", tmp_path) / "memory.jsonl"
    alice, _, relation = graph.read_text().splitlines()
    graph.write_text("\n".join([alice.replace("Likes tea", TOKEN), relation, json.dumps({"type": "rumour"})]))
    report = scan(graph.parent)
    assert [finding.locations[0].line for finding in found(report, "secret.")] == [1]
    assert messages(report, "retention.") == ["This store holds relations whose entity is gone."]
    assert [gap.line for gap in report.gaps] == [3]


def test_the_servers_default_file_is_read_though_it_lies_among_dependencies(tmp_path):
    folder = tmp_path / "app/node_modules/@modelcontextprotocol/server-memory/dist"
    folder.parent.mkdir(parents=True)
    copy_of("mcp-memory", tmp_path).rename(folder)
    assert [store.format for store in scan(tmp_path / "app").stores] == ["mcp-memory"]
