import sys

import pytest

# jsonschema, which nbformat imports, would spend a second building this checker of addresses.
sys.modules["rfc3987_syntax"] = None


@pytest.fixture
def torch():
    """It takes seconds to import, which is not spent on merely collecting the tests."""
    import torch

    return torch
