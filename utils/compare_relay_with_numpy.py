#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Time the symbol-level relay link in NumPy and in fdd-mimo. Set OMP_NUM_THREADS=1.

Both draw two 4 x 4 hops with |t| = 0.6 at 2 dB, estimate them from pilots, search 64 DFT beams, and
send 100 QPSK symbols. NumPy runs in float32 at its best batch size: once on every antenna's
samples, as in the paper, and once on the combined scalars, as fdd-mimo does.
"""

import math
import time

import numpy as np
from numpy.typing import NDArray
from run_example import run_example

ANTENNA_COUNT = 4
SYMBOL_COUNT = 100
SNR = 10**0.2
ANTENNA_INDICES = np.arange(ANTENNA_COUNT)
COVARIANCE = 0.6 ** abs(ANTENNA_INDICES[:, None] - ANTENNA_INDICES)
COLOURING = np.linalg.cholesky(COVARIANCE).T.astype(np.complex64)
BEAMS = (np.exp(2j * np.pi * np.outer(ANTENNA_INDICES, np.arange(64)) / 64) / 2).astype(
    np.complex64
)
# Unitary pilots leave the noise white, so LMMSE and the search reduce to one matrix product.
SEARCH_MATRIX = (
    np.linalg.solve(COVARIANCE + np.eye(ANTENNA_COUNT) / SNR, COVARIANCE) @ BEAMS
).astype(np.complex64)
RNG = np.random.Generator(np.random.SFC64(1))


def draw_complex_gaussian(
    row_count: int, column_count: int, variance: float
) -> NDArray[np.complex64]:
    real_and_imag = RNG.standard_normal((row_count, 2 * column_count), np.float32)
    return (real_and_imag * math.sqrt(variance / 2)).view(np.complex64)


def simulate_hop(
    tx_symbols: NDArray[np.complex64], per_antenna: bool
) -> tuple[NDArray[np.complex64], NDArray[np.float32]]:
    """Return the combined samples, with unit noise power, and the SNRs as a column vector."""
    draw_count = len(tx_symbols)
    channel = draw_complex_gaussian(draw_count * ANTENNA_COUNT, ANTENNA_COUNT, 1) @ COLOURING
    scores = (
        channel + draw_complex_gaussian(draw_count * ANTENNA_COUNT, ANTENNA_COUNT, 1 / SNR)
    ) @ SEARCH_MATRIX
    best_beams = (
        (scores.real**2 + scores.imag**2).reshape(draw_count, ANTENNA_COUNT, -1).sum(1).argmax(1)
    )
    effective_channel = (
        channel.reshape(draw_count, ANTENNA_COUNT, -1) * BEAMS.T[best_beams, None]
    ).sum(2)
    gain = (effective_channel.real**2 + effective_channel.imag**2).sum(1, keepdims=True)
    if not per_antenna:
        return np.sqrt(SNR * gain) * tx_symbols + draw_complex_gaussian(
            draw_count, SYMBOL_COUNT, 1
        ), SNR * gain
    samples = draw_complex_gaussian(draw_count * ANTENNA_COUNT, SYMBOL_COUNT, 1).reshape(
        draw_count, ANTENNA_COUNT, SYMBOL_COUNT
    )
    samples += math.sqrt(SNR) * effective_channel[:, :, None] * tx_symbols[:, None]
    return ((effective_channel.conj() / np.sqrt(gain))[:, None] @ samples)[:, 0], SNR * gain


def count_symbol_errors(draw_count: int, per_antenna: bool) -> int:
    bits = RNG.integers(0, 2, (draw_count, 2 * SYMBOL_COUNT), np.bool_)
    relay_samples, snr = simulate_hop(
        ((bits - np.float32(0.5)) * math.sqrt(2)).view(np.complex64), per_antenna
    )
    destination_samples, _ = simulate_hop(relay_samples * (1 / np.sqrt(snr + 1)), per_antenna)
    return int(
        np.count_nonzero(((destination_samples.view(np.float32) > 0) != bits).view(np.uint16))
    )


def main() -> None:
    fdd_mimo_us = float(run_example("fdd-mimo-bench", "--case=relay-draw")[0]["value"])
    ser = float(run_example("fdd-mimo-relay-ser", "--feedback=dft", "--snr=2")[0]["ser"])
    print(f"fdd-mimo           {fdd_mimo_us:6.2f} us per draw, SER {ser:.5f}")
    draw_count = 32768
    batch_sizes = (64, 256, 1024, 4096)
    for name, per_antenna in (("by antenna", True), ("on scalars", False)):
        numpy_us, error_count = math.inf, 0
        for batch_size in batch_sizes:
            start = time.process_time()
            error_count += sum(
                count_symbol_errors(batch_size, per_antenna)
                for _ in range(draw_count // batch_size)
            )
            numpy_us = min(numpy_us, 1e6 * (time.process_time() - start) / draw_count)
        ser = error_count / (len(batch_sizes) * draw_count * SYMBOL_COUNT)
        speedup = numpy_us / fdd_mimo_us
        print(f"NumPy, {name}  {numpy_us:6.2f} us per draw, SER {ser:.5f}, ratio {speedup:.1f}")


if __name__ == "__main__":
    main()
