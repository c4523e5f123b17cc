import pickle
import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest

from earcore import InvalidInput, Template
from toy_method import ear


def resealed(body):
    return body + struct.pack("<I", zlib.crc32(body))


@pytest.mark.parametrize("side", ["left", "right", None])
@pytest.mark.parametrize("features", [np.arange(128, dtype=np.int8), np.linspace(0, 1, 360, dtype=np.float32)[::-1]])
def test_bytes_give_back_every_field(side, features):
    template = replace(ear(1), side=side, features=features)
    back = Template.from_bytes(memoryview(template.to_bytes()))
    assert (back.method, back.fingerprint, back.side, back.quality) == ("toy", "shift-0", side, 0.9)
    assert (back.surface.pitch_mm, back.surface.spacing_mm) == (1.0, 0.6)
    assert np.array_equal(back.surface.cells, template.surface.cells)
    assert np.array_equal(back.features, features) and back.features.dtype == features.dtype


def test_templates_are_equal_by_value():
    assert ear(1) == pickle.loads(pickle.dumps(ear(1))) != ear(1, scan=1)
    assert len({ear(1), ear(1), ear(2)}) == 2


def test_any_changed_or_missing_byte_is_noticed():
    data = ear(1).to_bytes()
    for position in [*range(60), *range(60, len(data), 97), len(data) - 1]:
        changed = bytearray(data)
        changed[position] ^= 0x10
        for bad in (changed, data[:position]):
            with pytest.raises(InvalidInput):
                Template.from_bytes(bad)


def test_a_lying_header_is_refused_or_harmless():
    body = ear(1).to_bytes()[:-4]
    refused = 0
    for position in range(6, 42):
        lying = resealed(body[:position] + b"\xff" + body[position + 1 :])
        try:
            assert Template.from_bytes(lying).to_bytes() == lying
        except InvalidInput:
            refused += 1
    assert refused >= 12  # the side, the type and every size


def test_a_newer_version_is_named():
    body = ear(1).to_bytes()[:-4]
    with pytest.raises(InvalidInput, match="newer earcore"):
        Template.from_bytes(resealed(body[:4] + b"\x02" + body[5:]))


@pytest.mark.parametrize("data", ["EART", None, b"", pickle.dumps({"a": 1})])
def test_other_things_are_refused(data):
    with pytest.raises(InvalidInput):
        Template.from_bytes(data)
