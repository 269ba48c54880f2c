"""The default method: a signed, degree-corrected stochastic block model."""
