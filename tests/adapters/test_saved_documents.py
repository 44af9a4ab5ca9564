"""Whatever shape a framework's JSON is in, reading it neither raises nor drops any of it."""

import json
import tempfile
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.decoding.values import leaves, pack
from tests import support
from tests.adapters.framework_stores import records

STORES = support.ROOT / "fixtures/stores"
MARK = "must-be-searched"
SHAPES = [MARK, [MARK], [[MARK]], {MARK: 1}, {"new": MARK}, [{"new": MARK}]]


@pytest.mark.parametrize(
    "store", ["agent-framework", "autogen", "crewai", "haystack-2", "haystack-3", "llamaindex", "strands"]
)
@given(data=st.data())
def test_any_field_of_any_shape_is_in_some_records_value(store, data):
    source = data.draw(st.sampled_from(sorted((STORES / store).rglob("*.json"))))
    document = json.loads(source.read_bytes())
    path = data.draw(st.sampled_from([path for path, _ in leaves(document)] or [("new",)]))
    *above, key = path[: data.draw(st.integers(1, len(path)))]
    reduce(getitem, above, document)[key] = data.draw(st.sampled_from(SHAPES))
    with tempfile.TemporaryDirectory() as folder:
        found = records(support.write(Path(folder, source.relative_to(STORES)), json.dumps(document)))
    assert found is None or MARK.encode() in pack([[one.name, one.value] for one in found])
