# The one list of public names: type checkers read it, and so does __init__.py.

from .board.writing import Board as Board
from .board.writing import write_leaderboard as write_leaderboard
from .paper.comparison import Comparison as Comparison
from .paper.comparison import Comparisons as Comparisons
from .paper.comparison import Difference as Difference
from .paper.comparison import compare as compare
from .paper.figures.canvas import PaperFigure as PaperFigure
from .paper.figures.steps import steps_figure as steps_figure
from .paper.figures.sweep import sweep_figure as sweep_figure
from .paper.figures.timelines import timelines_figure as timelines_figure
from .paper.table.building import table as table
from .paper.table.formats import PaperTable as PaperTable
from .report.page import Report as Report
from .report.page import write_report as write_report
from .selection import Selection as Selection
from .selection import select as select
from .tidy import score_frame as score_frame
from .tidy import score_rows as score_rows
