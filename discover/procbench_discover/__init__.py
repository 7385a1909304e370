"""The application for people's own recordings: from unlabelled videos to a procedure.

The public API is the names in __init__.pyi. Each is imported when first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
