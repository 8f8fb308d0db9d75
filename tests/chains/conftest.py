import pytest

from viewer.chains import load_robot


@pytest.fixture
def robot_of(tmp_path):
    def load(text, name="robot.urdf"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return load_robot(path)

    return load
