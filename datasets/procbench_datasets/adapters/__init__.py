"""One module for each dataset. A dataset with several large readers has a folder."""
