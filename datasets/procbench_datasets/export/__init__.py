"""`procbench data export`: writes a dataset for programs that can't import procbench."""
