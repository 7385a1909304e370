"""Generated videos with known steps, for the `demo` dataset and for `data sample`."""
