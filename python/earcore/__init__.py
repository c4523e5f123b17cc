"""Find an ear in a 3D scan and say whose it is."""
