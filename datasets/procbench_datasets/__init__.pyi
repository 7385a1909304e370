# The one list of public names: type checkers read it, and so does __init__.py.

from .export.exporting import export_dataset as export_dataset
from .fetch.api import Fetched as Fetched
from .fetch.api import fetch_data as fetch_data
