"""A parser per format. Each returns a `Transcript` with the labels as written."""
