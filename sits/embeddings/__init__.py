"""Static word vectors: texts to vectors without a neural network at run time."""
