"""A reader for each format: a file's bytes in, `Raw` out. Each is imported when first used."""

READERS = {
    ".abs": ("abs", "read_abs"),
    ".abs.gz": ("abs", "read_abs"),
    ".png": ("png", "read_png"),
    **dict.fromkeys((".tif", ".tiff"), ("tiff", "read_tiff")),
    ".npy": ("arrays", "read_npy"),
    ".npz": ("arrays", "read_npz"),
    ".mat": ("matlab", "read_mat"),
    ".pcd": ("pcd", "read_pcd"),
    ".ply": ("ply", "read_ply"),
    ".obj": ("meshes", "read_obj"),
    ".stl": ("meshes", "read_stl"),
    ".glb": ("meshes", "read_glb"),
    **dict.fromkeys((".xyz", ".xyzn", ".xyzrgb", ".pts", ".asc", ".csv", ".tsv", ".txt"), ("xyz", "read_xyz")),
}
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".heic", ".ppm")


def scan_suffix(name: str) -> str | None:
    name = name.lower()
    return next((suffix for suffix in READERS if name.endswith(suffix)), None)
