"""From users' files to scans."""

from earcore.io.folders import ScanFile, find_scans
from earcore.io.labels import Label, read_labels
from earcore.io.read import read_scan
from earcore.io.write import private_file, write_ply

__all__ = ["Label", "ScanFile", "find_scans", "private_file", "read_labels", "read_scan", "write_ply"]
