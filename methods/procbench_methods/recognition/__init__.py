"""Methods that need labelled videos."""
