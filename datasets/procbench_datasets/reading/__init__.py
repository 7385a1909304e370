"""What the adapters share: finding files, reading them, and building a dataset from them."""
