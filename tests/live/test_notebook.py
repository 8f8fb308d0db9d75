"""A notebook that is run in a real kernel with no browser, as a batch job does."""

import base64
import io
import re

import av
import nbformat
from nbclient import NotebookClient

from scripts.jupyter_lab import jupyter_environment
from scripts.manual import ROOT, blocks_of
from tests.live.pictures import BLUE, SHADES, saved_picture, shades_in

FILM = "viewer.film(viewer.points(specks[:9], draw='sprites'), 'a.gif', ticks=3, size=(64, 64))"
NO_EXTRA = f"""
import importlib.util
find = importlib.util.find_spec
importlib.util.find_spec = lambda name, *rest: None if name == "jupyter_rfb" else find(name, *rest)
viewer.show(viewer.points(np.eye(3), {{"shade": [2, 2, 2]}}, size=30, **{SHADES}))
"""


def test_the_guides_notebook_is_saved_with_its_pictures_and_films(tmp_path, monkeypatch):
    for name, value in jupyter_environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    notebook = nbformat.read(ROOT / "docs/examples/loops/vortices.ipynb", 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    guide = blocks_of(ROOT / "docs/guides/notebook.md")
    assert [cell.source for cell in cells] == [text.strip() for _, _, text in guide]

    cells[0].source = cells[0].source.replace("100_000", "10_000").replace("400", "6")
    notebook.cells = [*cells, *map(nbformat.v4.new_code_cell, (FILM, NO_EXTRA))]
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    _, watched, filmed, gif, still = notebook.cells
    assert not [each for cell in notebook.cells[:4] for each in cell.outputs if "text" in each]

    # The dye's ramp runs from blue at the bottom to yellow at the top.
    picture = saved_picture(watched).astype(int)
    assert picture.shape == (540, 960, 3)
    above, below = (
        picture[rows, 380:580].mean(axis=(0, 1)) for rows in (slice(200, 240), slice(300, 340))
    )
    assert above[0] - above[2] > 8 and below[2] - below[0] > 20

    data = re.search(
        r'<video src="data:video/mp4;base64,(.*?)"', filmed.outputs[0].data["text/html"]
    )
    with av.open(io.BytesIO(base64.b64decode(data[1]))) as film:
        assert len(list(film.decode())) == 3
    embedded = base64.b64encode((tmp_path / "a.gif").read_bytes()).decode()
    assert f'<img src="data:image/gif;base64,{embedded}"' in gif.outputs[0].data["text/html"]

    assert shades_in(saved_picture(still)) == {BLUE}
    assert "notebook extra" in still.outputs[-1].text
