"""Annealed Gibbs sampling of the block model that `posterior` defines."""

cimport cython
from libc.math cimport exp, log1p
from libc.stdint cimport int8_t, int64_t

import numpy as np

cdef enum:
    MAX_LABELS = 16


@cython.final
cdef class Sampler:
    """The sampler of one graph under one interaction model."""

    cdef const int64_t[::1] starts  # CSR row offsets of the symmetric coupling matrix
    cdef const int64_t[::1] neighbours
    cdef const double[::1] couplings
    cdef const double[::1] degrees  # Per speaker
    cdef const double[::1] biases  # Per speaker: log odds of label 0
    cdef const double[::1] birth_weights  # Prior weight of an empty label, by occupied label count
    cdef double gain  # expm1(assortativity) over the sum of all degree products
    cdef double exchange_count
    cdef int label_count
    cdef double[:, ::1] fields  # Per speaker and label: sum of the couplings to its members
    cdef int[MAX_LABELS] sizes
    cdef double[MAX_LABELS] volumes  # Per label: sum of its members' degrees
    cdef double products  # Sum of the degree products of ordered pairs within a label
    cdef double energy  # Sum of the couplings within labels and of the biases

    def __init__(self, starts, neighbours, couplings, degrees, biases, birth_weights, gain):
        self.starts, self.neighbours, self.couplings = starts, neighbours, couplings
        self.degrees, self.biases, self.birth_weights = degrees, biases, birth_weights
        self.gain, self.exchange_count = gain, degrees.sum() / 2
        self.label_count = len(birth_weights) - 1
        if self.label_count > MAX_LABELS:
            raise ValueError(f"label_count is {self.label_count}; the limit is {MAX_LABELS}")
        self.fields = np.empty((len(degrees), self.label_count))

    def run_chains(
        self,
        const int8_t[:, ::1] initial,
        const double[::1] exponents,
        const double[:, :, ::1] uniforms,
        bint vary_count,
    ):
        """Run one sweep per exponent of the likelihood, from each row of `initial`.

        Parameters
        ----------
        initial : int8 array of shape (n_chains, n_speakers)
        exponents : float array of shape (n_sweeps,)
        uniforms : float array of shape (n_chains, n_sweeps, n_speakers)
        vary_count : bool
            Whether labels may become empty or occupied.

        Returns
        -------
        states : int8 array of shape (n_chains, n_sweeps + 1, n_speakers)
            The initial state, and the state after each sweep.
        log_likelihoods : float array of shape (n_chains, n_sweeps + 1)
            Of those states, without the model's offset.
        """
        cdef Py_ssize_t chain, sweep, sweep_count = exponents.shape[0]
        states = np.empty((initial.shape[0], sweep_count + 1, initial.shape[1]), dtype=np.int8)
        states[:, 0] = initial
        log_likelihoods = np.empty(states.shape[:2])
        cdef int8_t[:, :, ::1] labels = states
        cdef double[:, ::1] values = log_likelihoods
        with nogil:
            for chain in range(initial.shape[0]):
                self.reset_state(&labels[chain, 0, 0])
                values[chain, 0] = self.compute_log_likelihood()
                for sweep in range(sweep_count):
                    self.run_sweep(
                        &labels[chain, sweep, 0],
                        &labels[chain, sweep + 1, 0],
                        &uniforms[chain, sweep, 0],
                        exponents[sweep],
                        vary_count,
                    )
                    values[chain, sweep + 1] = self.compute_log_likelihood()
        return states, log_likelihoods

    cdef double compute_log_likelihood(self) noexcept nogil:
        return self.energy - self.exchange_count * log1p(self.gain * self.products)

    cdef void reset_state(self, const int8_t* labels) noexcept nogil:
        cdef Py_ssize_t speaker
        cdef int label
        self.products = self.energy = 0
        self.fields[:, :] = 0
        for label in range(self.label_count):
            self.sizes[label], self.volumes[label] = 0, 0
        for speaker in range(self.degrees.shape[0]):
            self.add_to_totals(speaker, labels[speaker])
            self.update_fields(speaker, labels[speaker], 1)

    cdef inline double get_energy(self, Py_ssize_t speaker, int label) noexcept nogil:
        return self.fields[speaker, label] + (self.biases[speaker] if label == 0 else 0)

    cdef inline void add_to_totals(self, Py_ssize_t speaker, int label) noexcept nogil:
        self.energy += self.get_energy(speaker, label)
        self.products += 2 * self.degrees[speaker] * self.volumes[label]
        self.volumes[label] += self.degrees[speaker]
        self.sizes[label] += 1

    cdef inline void remove_from_totals(self, Py_ssize_t speaker, int label) noexcept nogil:
        self.sizes[label] -= 1
        self.volumes[label] -= self.degrees[speaker]
        self.products -= 2 * self.degrees[speaker] * self.volumes[label]
        self.energy -= self.get_energy(speaker, label)

    cdef inline void update_fields(self, Py_ssize_t speaker, int label, double sign) noexcept nogil:
        cdef int64_t edge
        for edge in range(self.starts[speaker], self.starts[speaker + 1]):
            self.fields[self.neighbours[edge], label] += sign * self.couplings[edge]

    cdef void run_sweep(
        self,
        const int8_t* previous,
        int8_t* labels,
        const double* uniforms,
        double exponent,
        bint vary_count,
    ) noexcept nogil:
        cdef Py_ssize_t speaker
        cdef int label
        for speaker in range(self.degrees.shape[0]):
            label = previous[speaker]
            # With a fixed count, the only member of a subgroup keeps its label.
            if vary_count or self.sizes[label] > 1:
                self.remove_from_totals(speaker, label)
                label = self.draw_label(speaker, uniforms[speaker], exponent, vary_count)
                self.add_to_totals(speaker, label)
                if label != previous[speaker]:
                    self.update_fields(speaker, previous[speaker], -1)
                    self.update_fields(speaker, label, 1)
            labels[speaker] = label

    cdef inline int draw_label(
        self, Py_ssize_t speaker, double uniform, double exponent, bint vary_count
    ) noexcept nogil:
        """Draw the label of a speaker who has been removed from the totals."""
        cdef double[MAX_LABELS] scores
        cdef int[MAX_LABELS] candidates
        cdef double products, largest = -1e308, total = 0
        cdef int index, label, size, candidate_count = 0, occupied_count = 0
        for label in range(self.label_count):
            occupied_count += self.sizes[label] > 0
            if vary_count or self.sizes[label] > 0:
                products = self.products + 2 * self.degrees[speaker] * self.volumes[label]
                scores[candidate_count] = exponent * (
                    self.get_energy(speaker, label)
                    - self.exchange_count * log1p(self.gain * products)
                )
                largest = max(largest, scores[candidate_count])
                candidates[candidate_count] = label
                candidate_count += 1
        for index in range(candidate_count):
            size = self.sizes[candidates[index]]
            total += exp(scores[index] - largest) * (
                size + 1 if size else self.birth_weights[occupied_count]
            )
            scores[index] = total
        for index in range(candidate_count - 1):
            if uniform * total < scores[index]:
                return candidates[index]
        return candidates[candidate_count - 1]
