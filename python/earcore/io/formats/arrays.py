"""NumPy's files, and what an array or a set of named arrays stands for."""

import io
import math
from dataclasses import replace
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from earcore.errors import InvalidInput
from earcore.io.camera import camera_from_fields
from earcore.io.limits import MAX_CHANNELS, check_count, check_shape, check_unpacked, parsing
from earcore.io.raw import Raw, numbers

Arrays = dict[str, NDArray[Any]]
MAX_ARRAYS = 1000
_SCAN_NAMES = ("points", "xyz", "vertices", "verts", "cloud", "depth", "range", "height", "z")
_FACE_NAMES = ("triangles", "faces", "tri")
_MASK_NAMES = ("flag", "flags", "fl", "valid")
_SETTING_SIZE = 16


def raw_from_array(kind: str, array: NDArray[Any]) -> Raw:
    if array.dtype.names:
        return raw_from_arrays(kind, {name: array[name] for name in array.dtype.names})
    array = numbers(array)
    shape = array.shape
    if array.ndim > 2:
        array = array.squeeze()
    if array.ndim in (2, 3) and array.shape[-1] > MAX_CHANNELS and array.shape[0] == 3:
        array = np.moveaxis(array, 0, -1)
    if array.ndim == 2 and min(array.shape) > MAX_CHANNELS:
        return Raw(kind, array, is_image=True)
    if array.ndim in (2, 3) and 3 <= array.shape[-1] <= MAX_CHANNELS:
        return Raw(kind, array[..., :3])
    raise InvalidInput(f"an array of shape {shape} is no depth image (H, W), range image (H, W, 3) or cloud (N, 3)")


def raw_from_arrays(kind: str, named: Arrays, first_vertex: int = 0) -> Raw:
    arrays = {name.lower(): array for name, array in named.items()}
    large = {name: array for name, array in arrays.items() if array.size > _SETTING_SIZE}
    settings = {name: array.squeeze().tolist() for name, array in arrays.items() if name not in large}
    if all(axis in arrays for axis in "xyz"):
        planes = [numbers(arrays[axis]).squeeze() for axis in "xyz"]
        if len({plane.shape for plane in planes}) > 1:
            raise InvalidInput(f"x, y and z differ in shape: {', '.join(str(plane.shape) for plane in planes)}")
        raw = Raw(kind, np.stack(planes, axis=-1))
    else:
        raw = raw_from_array(kind, _the_scan(large))
    pixels = raw.values.shape if raw.is_image else raw.values.shape[:-1]
    for name in _MASK_NAMES:
        if name in large and large[name].squeeze().shape == pixels:
            valid = large[name].reshape(pixels if raw.is_image else (*pixels, 1)) != 0
            raw = replace(raw, values=np.where(valid, raw.values, np.nan))
    camera = camera_from_fields(settings, pixels if raw.is_image else None, "the file")
    if raw.is_image:
        return replace(raw, camera=camera)
    faces = next(
        (numbers(arrays[name]).astype(np.int64) - first_vertex for name in _FACE_NAMES if name in arrays), None
    )
    if faces is not None and faces.shape[-1:] != (3,):
        faces = faces.T
    return replace(raw, triangles=faces, unit_mm=camera.unit_mm)


def _the_scan(arrays: Arrays) -> NDArray[Any]:
    for name in _SCAN_NAMES:
        if name in arrays:
            return arrays[name]
    others = [array for name, array in arrays.items() if name not in _FACE_NAMES and array.itemsize > 1]
    if len(others) == 1 or len(arrays) == 1:
        return (others or list(arrays.values()))[0]
    held = ", ".join(map(repr, list(arrays)[:10])) or "none of any size"
    raise InvalidInput(f"cannot tell which array is the scan ({held}); name it depth or points, or x, y and z")


def _read_array(file: IO[bytes]) -> NDArray[Any] | None:
    """None for pickled objects, which are never loaded. Unlike numpy.load, this allocates only what is there."""
    version = np.lib.format.read_magic(file)
    read_header = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    shape, by_columns, dtype = read_header(file)
    if dtype.hasobject:
        return None
    size = math.prod(shape) * dtype.itemsize
    check_shape(shape)
    check_unpacked(size)
    data = file.read(max(size, 0))
    if len(data) != size or file.read(1):
        raise InvalidInput(f"it is cut short or damaged: its data does not fit the shape {shape} in its header")
    return np.frombuffer(data, dtype).reshape(shape, order="F" if by_columns else "C")


def read_npy(data: bytes) -> Raw:
    with parsing("a NumPy array"):
        array = _read_array(io.BytesIO(data))
        if array is None:
            raise InvalidInput("it holds pickled Python objects, which are not safe to load; save a plain array")
        return raw_from_array(".npy", array)


def read_npz(data: bytes) -> Raw:
    import zipfile

    with parsing("a NumPy archive"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        check_count(len(members), "arrays", MAX_ARRAYS)
        check_unpacked(sum(member.file_size for member in members))
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise InvalidInput("it is compressed in a way that NumPy does not write")
        arrays = {member.filename.removesuffix(".npy"): _read_array(archive.open(member)) for member in members}
        return raw_from_arrays(".npz", {name: array for name, array in arrays.items() if array is not None})
