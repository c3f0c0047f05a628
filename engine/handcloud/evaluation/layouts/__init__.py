"""How datasets lie on disk. A new layout is one module and one entry in `datasets.LAYOUTS`."""
