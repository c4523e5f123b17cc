"""Each kernel's equations in slow, obvious, double-precision NumPy."""
