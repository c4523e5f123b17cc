"""The stages that the papers' detectors and methods share. docs/papers.md maps each paper to the code."""
