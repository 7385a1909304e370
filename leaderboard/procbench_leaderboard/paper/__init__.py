"""What goes into a paper: comparisons, tables, figures, and the figures that others report."""
