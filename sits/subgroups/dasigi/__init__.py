"""The nine conditions of Dasigi, Guo and Diab (2012)."""
