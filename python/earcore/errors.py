"""Every error that a user can cause."""


class EarcoreError(Exception):
    """The base of them all."""


class InvalidInput(EarcoreError, ValueError):
    """An array or an option that cannot be used."""


class ReadError(EarcoreError):
    """A file that cannot be read. The message names the file and the cause."""


class EarNotFound(EarcoreError):
    """A scan in which no ear was found. The message gives the reason."""


class PoorScan(EarcoreError):
    """An ear too blurred, covered or coarse to be enrolled."""


class GalleryError(EarcoreError):
    """A gallery that cannot be opened or changed, or a name that is not in it."""


class DuplicateEarWarning(UserWarning):
    """An ear that was enrolled although it matches somebody else in the gallery."""
