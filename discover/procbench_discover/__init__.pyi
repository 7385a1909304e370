# The one list of public names: type checkers read it, and so does __init__.py.

from .api import apply as apply
from .api import discover as discover
from .files import Output as Output
