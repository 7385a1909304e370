"""A plugin-based benchmark suite for procedure learning.

The public API is the names in __init__.pyi, `procbench.io` and `procbench.metrics`. Each name is
imported when first used, which keeps the command line quick to start.
"""

import lazy_loader

from procbench.cache import imports as _imports

__version__ = "0.2.0"

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)

# Without the submodules, or `from procbench import *` would hide Python's own `io`.
__all__ = [name for name in _names if name not in ("io", "metrics")]

# From the start, as a method's module may import its helpers before the harness meets it.
_imports.watch_imports()
