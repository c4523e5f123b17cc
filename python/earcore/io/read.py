import gzip
import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from earcore.errors import ReadError
from earcore.scan import Intrinsics, Scan, Unit


def read_scan(path: str | os.PathLike[str], unit: Unit | None = None, intrinsics: Intrinsics | None = None) -> Scan:
    from PIL import Image

    path = Path(path)
    try:
        if path.suffix == ".gz":
            words = gzip.decompress(path.read_bytes()).split()
            planes = np.array(words[9:], float).reshape(4, int(words[0]), int(words[2]))
            scan = Scan.from_points(np.where(planes[0] > 0, planes[1:], np.nan).transpose(1, 2, 0) * [1, -1, -1])
        else:
            camera = json.loads(path.with_name("camera.json").read_bytes())
            intrinsics = intrinsics or Intrinsics(*(camera["intrinsic_matrix"][i] for i in (0, 4, 6, 7)))
            scan = Scan.from_depth(np.asarray(Image.open(path)), intrinsics, unit or 1000 / camera["depth_scale"])
    except (OSError, ValueError) as error:
        raise ReadError(f"{path}: {error}") from error
    return replace(scan, source=str(path))
