# The one list of public names: type checkers read it, and so does __init__.py.

from .fetch.api import Fetched as Fetched
from .fetch.api import fetch_data as fetch_data
