"""The application for people's own recordings: from unlabelled videos to a procedure."""
