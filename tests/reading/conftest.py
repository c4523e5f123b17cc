import json

import pytest

from reading.writers import OPEN3D


@pytest.fixture
def put(tmp_path):
    """Writes bytes, text or JSON to a file under tmp_path."""

    def write(name, content=b"-"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, bytes | str) else json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def camera_json(put):
    return put("camera.json", OPEN3D)
