"""Fits the default detector and method. `python -m bench.train --help` says how."""
