"""Label files in every form that people bring, from their bytes to the rows of a video."""
