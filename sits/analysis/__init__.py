"""The stage functions that the API and the workflow share, and the result object."""
