import tomllib

import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from viewer.base.toml_writing import in_form_of, lines_of

SECTIONS = """\
# Head
Loud = TRUE  # as typed

# About a
[[part]]
name = "a"
size = 1.50  # m

# About b
[[part]]
name = "b"
size = 2

# About c
[[part]]
name = "c"
size = 3

# The end
[last]
n = 1
"""


def rewritten(folder, old, table):
    (path := folder / "a.toml").write_text(old, encoding="utf-8")
    return in_form_of(path, tomlkit.dumps(table))


def test_a_comment_stays_with_its_own_section(tmp_path):
    parts = [{"name": "a", "size": 1.5}, {"name": "c", "size": 4}, {"name": "d", "size": 5}]
    expected = (
        SECTIONS.replace("TRUE", "true")
        .replace('# About b\n[[part]]\nname = "b"\nsize = 2\n\n', "")
        .replace("size = 3\n", 'size = 4\n\n[[part]]\nname = "d"\nsize = 5\n')
    )
    table = {"loud": True, "part": parts, "last": {"n": 1}}
    assert rewritten(tmp_path, SECTIONS, table) == expected


def test_a_missing_or_damaged_original_is_passed_over(tmp_path):
    assert in_form_of(tmp_path / "gone.toml", "a = 1\n") == "a = 1\n"
    assert rewritten(tmp_path, "a = [", {"a": 1}) == "a = 1\n"


VALUES = st.integers(0, 3) | st.text(max_size=3) | st.lists(st.floats(-9, 9), max_size=2)
ITEMS = st.dictionaries(st.sampled_from(["name", "size", "a b"]), VALUES, min_size=1)
TABLES = st.fixed_dictionaries(
    {}, optional={"n": VALUES, "part": st.lists(ITEMS, min_size=1, max_size=4), "last": ITEMS}
)


@settings(max_examples=60)
@given(TABLES, TABLES, st.sampled_from([lines_of, tomlkit.dumps]))
def test_any_change_is_written_and_keeps_the_heading(tmp_path, before, after, layout):
    text = rewritten(tmp_path, f"# Mine\n{layout(before)}", after)
    assert tomllib.loads(text) == after
    assert text.startswith("# Mine\n")
