"""What all pages share: templates, escaping, colours, and grids of cells."""
