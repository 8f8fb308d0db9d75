"""Nothing becomes public, or stops being so, by accident."""

from scripts.names import LIST, public_names


def test_the_list_has_exactly_the_public_names():
    listed, offered = set(LIST.read_text(encoding="utf-8").splitlines()), set(public_names())
    cure = "If that is meant, run `python -m scripts.names`."
    assert sorted(listed - offered) == [], f"These have changed or gone. {cure}"
    assert sorted(offered - listed) == [], f"These are new. {cure}"
