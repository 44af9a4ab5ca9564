import gzip
import time
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from fixtures.writers import langgraph
from fixtures.writers.script import user
from fixtures.writers.sqlite import live_wal
from holdover.sources.servers import access
from tests.servers.support import FILLER, assert_hides, hints, hints_of, reasons
from tests.support import FIRST, assert_passes, failing, found, people, scan
from tests.tokens import OTHER_TOKEN, TOKEN


@pytest.fixture
def s3(aws, server, name, monkeypatch):
    client = aws("s3", "S3")
    client.create_bucket(Bucket=name)
    client.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
    return SimpleNamespace(
        url=f"s3://{name}",
        port=server("S3").port,
        put=lambda key, content, metadata=(), tags=(): client.put_object(
            Bucket=name, Key=key, Body=content, Metadata=dict(metadata), Tagging=urlencode(tags)
        ),
        keep_version=lambda key: None,
        delete=lambda key: client.delete_object(Bucket=name, Key=key),
        use_port=lambda port: monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}"),
        use_key=lambda key: monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", key),
    )


@pytest.fixture
def azure(server, name, monkeypatch):
    from azure.storage.blob import ContainerClient

    url = server("AZURE")

    def connect(port=url.port, key=url.password):
        text = f"AccountName=tester;AccountKey={key};BlobEndpoint=http://127.0.0.1:{port}/tester"
        monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", text)
        return text

    client = ContainerClient.from_connection_string(connect(), name)
    client.create_container()
    return SimpleNamespace(
        url=f"az://{name}",
        port=url.port,
        put=lambda key, content, **labels: client.upload_blob(key, content, overwrite=True, **labels),
        keep_version=lambda key: client.get_blob_client(key).create_snapshot(),
        use_port=connect,
        use_key=lambda key: connect(key=key),
    )


@pytest.fixture(params=["s3", "azure"])
def bucket(request):
    return request.getfixturevalue(request.param)


def test_every_page_below_the_prefix_is_read(bucket, monkeypatch):
    monkeypatch.setattr(access, "PAGE", 3)
    for number in range(7):
        bucket.put(f"runs/{number}.txt", FILLER)
    bucket.put("runs/z é+%20.gz", gzip.compress(TOKEN.encode()))
    bucket.put("runs/empty/", b"")
    bucket.put("runs-old/a.txt", OTHER_TOKEN)
    report = scan(f"{bucket.url}/runs/")
    assert (hints(report), sum(store.records for store in report.stores), report.gaps) == (hints_of(TOKEN), 8, [])
    assert hints(scan(f"{bucket.url}/runs-old/a.txt")) == hints_of(OTHER_TOKEN)
    assert reasons(scan(f"{bucket.url}/run")) == [(None, "no object has this prefix")]


def test_a_database_is_read_with_its_wal(bucket, tmp_path):
    with live_wal(tmp_path / "a.db"):
        langgraph.write_thread(tmp_path / "a.db", "t-1", "alice", [user(TOKEN)], at=FIRST)
        for name in ("a.db", "a.db-wal"):
            bucket.put(f"state/{name}", (tmp_path / name).read_bytes())
    for target in (bucket.url, f"{bucket.url}/state/a.db"):
        report = scan(target)
        assert (people(report), report.gaps) == ([("t-1", "alice")], [])
        assert {at.path for at in found(report, "secret.")[0].locations} == {f"{bucket.url}/state/a.db"}


def test_an_old_version_holds_secrets_but_no_open_approval(bucket, tmp_path):
    langgraph.pause_thread(tmp_path / "a.db", "t-1", "alice", "Refund?", steps=[user(TOKEN)], at=FIRST)
    bucket.put("a.db", (tmp_path / "a.db").read_bytes())
    assert failing(scan(bucket.url)) == ["secret.github-token", "trust.stale-request"]
    bucket.keep_version("a.db")
    bucket.put("a.db", b"")
    report = scan(bucket.url)
    assert (failing(report), report.gaps) == (["secret.github-token"], [])
    assert found(report, "secret.")[0].locations[0].path.startswith(f"{bucket.url}/a.db@")


@pytest.mark.parametrize("select", [(), "secret"])
@pytest.mark.parametrize("kind", ["metadata", "tags"])
def test_metadata_and_tags_are_searched(bucket, kind, select):
    bucket.put("runs/b.txt", FILLER)
    bucket.put("runs/a.txt", b"", **{kind: {"note": TOKEN}})
    bucket.put("runs-old/a.txt", b"", **{kind: {"note": OTHER_TOKEN}})
    report = scan(f"{bucket.url}/runs", select=select)
    assert (hints(report), report.gaps) == (hints_of(TOKEN), [])
    [at] = found(report, "secret.")[0].locations
    assert (at.path, "runs/a.txt" in at.selector, kind in at.selector) == (f"{bucket.url}/runs/#metadata", True, True)


@pytest.mark.parametrize("key", ["runs/", "runs/empty/"])
def test_a_folders_marker_has_metadata_and_is_no_file(azure, key):
    """SeaweedFS keeps none for a marker."""
    azure.put("runs/a.txt", FILLER)
    azure.put(key, b"", metadata={"note": TOKEN})
    report = scan(f"{azure.url}/runs", "must_clear: ['empty/**']")
    assert (failing(report), report.gaps) == (["secret.github-token"], [])


@pytest.mark.parametrize("kind", ["metadata", "tags"])
def test_an_old_version_keeps_its_metadata_and_tags(bucket, kind):
    bucket.put("a.txt", FILLER, **{kind: {"note": TOKEN}})
    bucket.keep_version("a.txt")
    bucket.put("a.txt", FILLER)
    assert hints(scan(bucket.url)) == hints_of(TOKEN)


def test_ordinary_metadata_and_tags_pass(bucket):
    labels = {"mtime": "1796115600.123456789", "md5chksum": "1B2M2Y8AsgTpgAmY7PhCfg==", "team": "support"}
    for key in ("api_key", "secrets/password", "permissions"):
        bucket.put(key, FILLER, metadata=labels, tags=labels)
    assert_passes(scan(bucket.url, f"stores: [{{url: '{bucket.url}', max_age: 1d}}]", now=time.time()))


def test_a_deleted_object_is_still_read(s3):
    s3.put("a.txt", TOKEN)
    s3.delete("a.txt")
    assert hints(scan(s3.url)) == hints_of(TOKEN)


@pytest.mark.parametrize("store", ["url: '{}'", "url: '{}/state/threads'", "path: 'threads/**'"])
def test_the_policy_applies_below_the_prefix(s3, tmp_path, store):
    langgraph.write_thread(tmp_path / "a.db", "t-1", "alice", [user("Hello")], at=FIRST)
    s3.put("state/threads/a.db", (tmp_path / "a.db").read_bytes())
    s3.put("state/scratch/left.txt", "words")
    s3.put("state/models/big.bin", TOKEN)
    policy = f"stores: [{{{store.format(s3.url)}, max_age: 1d}}]\nmust_clear: [scratch/**]\nexclude: [models/**]"
    report = scan(f"{s3.url}/state", policy, now="2026-12-05")
    assert (failing(report), report.gaps) == (["retention.expired", "retention.must-clear"], [])


def test_the_server_going_away_is_a_gap(bucket, proxy):
    bucket.put("a.txt", TOKEN)
    bucket.put("b.txt", FILLER * 500)
    bucket.put("c.txt", OTHER_TOKEN)
    bucket.use_port(proxy(bucket.port, after=100_000))
    report = scan(bucket.url)
    assert (hints(report), reasons(report)) == (hints_of(TOKEN), [(None, access.DROPPED)])


def test_a_refused_login_is_a_gap(bucket):
    bucket.use_key("wrongkey")
    report = scan(bucket.url)
    assert reasons(report) == [(None, access.REFUSED)]
    assert_hides(report, "wrongkey")


def test_an_object_that_may_not_be_read_is_a_gap(s3, monkeypatch):
    s3.put("a.txt", TOKEN)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "lister")
    assert [(gap.path, gap.reason) for gap in scan(s3.url).gaps] == [(f"{s3.url}/a.txt", access.FORBIDDEN)]


def test_a_signature_in_the_url_is_used_and_never_shown(azure, server, name, monkeypatch):
    from azure.storage.blob import generate_container_sas

    azure.put("a.txt", TOKEN)
    key = server("AZURE").password
    signature = generate_container_sas("tester", name, key, permission="rl", expiry="2099-01-01T00:00:00Z")
    monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", f"BlobEndpoint=http://127.0.0.1:{azure.port}/tester")
    report = scan(f"{azure.url}?{signature}")
    assert (hints(report), report.gaps) == (hints_of(TOKEN), [])
    assert_hides(report, signature.rpartition("sig=")[2][:16])


def test_tags_that_may_not_be_read_are_a_gap(azure, server, name, monkeypatch):
    from azure.storage.blob import generate_container_sas

    azure.put("a.txt", TOKEN, metadata={"note": OTHER_TOKEN}, tags={"team": "support"})
    azure.put("b.txt", FILLER)
    key = server("AZURE").password
    signature = generate_container_sas("tester", name, key, permission="rl", expiry="2099-01-01T00:00:00Z")
    monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", f"BlobEndpoint=http://127.0.0.1:{azure.port}/tester")
    report = scan(f"{azure.url}?{signature}")
    assert hints(report) == hints_of(TOKEN, OTHER_TOKEN)
    assert [(gap.path, gap.reason) for gap in report.gaps] == [
        (f"{azure.url}/a.txt", f"its tags cannot be read: {access.FORBIDDEN}")
    ]


def test_a_soft_deleted_blob_is_a_gap(azure, monkeypatch):
    """Azurite has no soft delete, so the listing is marked as Azure would mark it."""
    from azure.storage.blob import ContainerClient

    def marked(client, prefix, include, **options):
        for blob in listed(client, prefix, include, **options):
            blob.deleted = blob.name == "b.txt"
            if "deleted" in include or not blob.deleted:
                yield blob

    listed = ContainerClient.list_blobs
    monkeypatch.setattr(ContainerClient, "list_blobs", marked)
    azure.put("a.txt", TOKEN)
    azure.put("b.txt", OTHER_TOKEN)
    report = scan(azure.url)
    assert (hints(report), ["soft-deleted" in gap.reason for gap in report.gaps]) == (hints_of(TOKEN), [True])
