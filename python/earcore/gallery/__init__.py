"""People's ears in one SQLite file, and the search over them."""

from earcore.gallery.gallery import Gallery

__all__ = ["Gallery"]
