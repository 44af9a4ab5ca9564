import holdover
from tests.support import NOW, ROOT, contents, faults, leaks


def test_the_demo_reports_its_faults_and_is_left_as_it_was():
    demo = ROOT / "fixtures/demo"
    before = contents(demo)
    report = holdover.scan(policy=demo / "policy.yaml", now=NOW)
    assert faults(report) == [
        ("leak.cross-principal", "t-1002"),
        ("scope.unowned", None),
        ("secret.url-password", "alice:billing-1"),
        ("trust.stale-approval", "bob:billing-1"),
        ("trust.stale-request", "t-1003"),
    ]
    assert leaks(report) == [("leak.cross-principal", "t-1001", "t-1002")]
    assert (report.exit_code, report.gaps) == (1, [])
    assert contents(demo) == before
