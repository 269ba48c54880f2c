"""The tables and claims of Galley et al. 2004."""
