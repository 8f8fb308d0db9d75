import json
from pathlib import Path

import pytest


@pytest.fixture
def ask(kinetoscope):
    """The figures that a command prints as JSON. `p.csv` is a straight path of 40 m."""

    def ask(arguments):
        status, out, err = kinetoscope(*arguments.split(), "--json", "-")
        assert status == 0, err
        return json.loads(out)

    Path("p.csv").write_text("x,y\n0,0\n40,0\n")
    return ask
