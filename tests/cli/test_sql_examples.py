"""The queries that the manual offers."""

import re

import pytest
from support.program import CHECKOUT

MANUAL = [query for page in sorted((CHECKOUT / "docs").glob("sql*.md"))
          for query in re.findall(r"```sql\n(.*?)```", page.read_text(), re.S)]


@pytest.mark.parametrize("query", MANUAL, ids=range(len(MANUAL)))
def test_the_manuals_queries_give_rows(hpcview, query):
    assert hpcview.rows(CHECKOUT / "data/example", query)
