"""The table and claims of Dasigi et al. 2012."""
