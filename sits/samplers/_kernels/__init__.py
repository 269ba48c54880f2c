"""The compiled Gibbs and Metropolis-Hastings kernels. Equation numbers: Nguyen et al. 2014."""
