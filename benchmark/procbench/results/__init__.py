"""Records and predictions, and the folders that hold them."""
