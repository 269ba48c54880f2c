"""The tables and claims of Nguyen et al. 2014, a module for each part of the paper."""
