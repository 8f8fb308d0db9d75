import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import viewer
from tests.support.scenes import Counter
from viewer.base.errors import InputError
from viewer.runtime.recording import Recording
from viewer.runtime.scene_file import read_scene_file, write_scene_file
from viewer.scene.simulation import Input
from viewer.scene.source import Source

CLEAN = """format = 1
scene = "counter"
seed = 3
ticks = 600
[settings]
size = 3
[[input]]
tick = 10
set = { gain = 2.0 }
[[input]]
tick = 90
held = ["up", "left"]
pointer = [0.2, -0.4]
[[input]]
tick = 100
pointer = []
[[input]]
tick = 200
auto = true
"""
MEANING = Recording(
    Counter,
    seed=3,
    settings={"size": 3},
    ticks=600,
    inputs=[
        Input(10, None, {"gain": 2.0}),
        Input(90, viewer.Controls(held={"up", "left"}, pointer=(0.2, -0.4))),
        Input(100, viewer.Controls(held={"up", "left"})),
        Input(200, None),
    ],
)
HEAD, *INPUTS = CLEAN.split("[[input]]")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("files") / "run.toml"


def read(path, data):
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_scene_file(path, {"counter": Source(Counter)})


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.upper(),
        CLEAN.title(),
        CLEAN.replace("= 3", "= 3.0").replace("format = 1", "format = 1.0"),
        CLEAN.replace("= 3", '= "3"').replace("90", '"90"'),
        "[[input]]".join([HEAD, *reversed(INPUTS)]),
    ],
    ids=["clean", "bom", "notepad", "upper", "title", "floats", "quoted", "out of order"],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(path, saved):
    assert read(path, saved) == MEANING


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("format = 1", "format = 99\nnovelty = 1", "format 99, which is newer"),
        ("seed = 3", "seed = ", "line 3"),
        ("seed", "sead", "Did you mean 'seed'"),
        ("counter", "conter", "key scene"),
        ("size = 3", "size = 0", "key settings: size cannot be 0"),
        ("gain = 2.0", "size = 2", r"input\[1\]: size restarts"),
        ("-0.4", "nan", r"input\[2\].pointer"),
        ("0.2, -0.4", "0.2", r"input\[2\]: The pointer must be two"),
        ('"up"', '"jump"', r"input\[2\]: Unknown input"),
        ("tick = 200", "tick = -1", r"input\[4\].tick"),
    ],
)
def test_a_fault_is_named_with_its_file_and_place(path, old, new, said):
    with pytest.raises(InputError, match=f"run.toml.*{said}"):
        read(path, CLEAN.replace(old, new))


@example("\\\" True # FALSE '", 0.0)
@given(st.text(), st.floats(-1e9, 1e9))
def test_any_text_and_number_survive_saving(path, label, x):
    inputs = [Input(1, viewer.Controls(pointer=(x, 0)), {"label": label}), Input(5, None)]
    recording = Recording(Counter, 2**63 - 1, {"label": label}, inputs, 7)
    write_scene_file(path, recording)
    assert read_scene_file(path, {"counter": Source(Counter)}) == recording


WRECKAGE = st.sampled_from(
    ["[", "]]", "{}", "[[]]", "=", '"', "\n", "-", "inf", "9" * 30, "1e400", "true", "2020-01-01"]
)


@settings(max_examples=400)
@given(
    st.integers(0, len(CLEAN)), st.integers(0, 12), WRECKAGE.map(str.encode) | st.binary(max_size=4)
)
def test_a_damaged_file_plays_or_is_refused_by_name(path, start, length, damage):
    try:
        recording = read(path, CLEAN.encode()[:start] + damage + CLEAN.encode()[start + length :])
    except InputError as error:
        assert "run.toml" in str(error)
    else:
        ticks = [entry.tick for entry in recording.inputs]
        assert ticks == sorted(ticks)
        assert recording.settings.get("size", 1) >= 1


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('scene\u00a0= "snow"', r"non-breaking space \(U\+00A0\)"),
        ('scene =\u202f"snow"', r"narrow non-breaking space"),
        ("scene = \u201csnow\u201d", "left double quotation mark"),
    ],
)
def test_a_character_that_only_looks_plain_is_named(tmp_path, line, said):
    (path := tmp_path / "run.toml").write_text(f"seed = 1\n{line}", encoding="utf-8")
    with pytest.raises(InputError, match=f"line 2.*{said}"):
        viewer.load(path)


@pytest.mark.parametrize("answer", ["7", "[1]", '{"point": 1}'])
def test_an_answer_of_the_wrong_form_is_named_as_damage(path, answer):
    press = '[[input]]\ntick = 0\nheld = ["press"]\npointer = [0, 0]'
    path.write_text(
        f'format = 3\nscene = "editor"\nticks = 2\n[settings]\nvehicle = "car"\n{press}\n'
        f"answer = {{ to = 'screen', value = '{answer}' }}"
    )
    with pytest.raises(InputError, match=r"tick 0: An answer that was saved .* damaged.*Error"):
        viewer.load(path)
