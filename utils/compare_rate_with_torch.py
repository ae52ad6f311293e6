#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Time a Monte Carlo draw of the paper's cell in PyTorch and in fdd-mimo, on one core each.

PyTorch searches explicit 10-bit codebooks, at its best batch size. It omits the inter-group
interference, which fdd-mimo computes, so the ratio underestimates fdd-mimo's speedup.
"""

import csv
import math
import time

import torch
from run_example import REPOSITORY, run_example

FEEDBACK_BITS = 10
USERS_PER_GROUP = 5
GAMMA = 100 / 15
DIMENSIONS = (11, 14, 11)


def read_amplitudes() -> list[torch.Tensor]:
    """Return the square roots of each group's projected eigenvalues, for 14-degree spreads."""
    with (REPOSITORY / "test/reference/jsdm-spectrum.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["spreads_deg"] == "14 14 14"]
    return [
        torch.tensor(
            [float(value) for value in row["projected_eigenvalues"].split()[:dimension]]
        ).sqrt()
        for row, dimension in zip(rows, DIMENSIONS, strict=True)
    ]


class Group:
    """One JSDM group, with a codebook for each user."""

    def __init__(self, amplitudes: torch.Tensor) -> None:
        self.amplitudes = amplitudes
        codebooks = torch.randn(
            USERS_PER_GROUP, 2**FEEDBACK_BITS, len(amplitudes), dtype=torch.complex64
        )
        self.codebooks = codebooks / codebooks.norm(dim=-1, keepdim=True)
        # Real matrix products are several times faster than a complex product followed by abs().
        self.real_part = torch.cat([self.codebooks.real, self.codebooks.imag], -1).mT.contiguous()
        self.imag_part = torch.cat([-self.codebooks.imag, self.codebooks.real], -1).mT.contiguous()

    def compute_sum_rate(self, draw_count: int) -> float:
        """Return the mean sum rate over `draw_count` channel draws, in bit/s/Hz."""
        w = torch.randn(USERS_PER_GROUP, draw_count, len(self.amplitudes), dtype=torch.complex64)
        real_and_imag = torch.cat([w.real, w.imag], -1)
        imag = real_and_imag @ self.imag_part
        best_indices = (
            (real_and_imag @ self.real_part).square_().addcmul_(imag, imag).max(-1).indices
        )
        codewords = self.codebooks[torch.arange(USERS_PER_GROUP)[:, None], best_indices]
        reported_channels = (codewords * self.amplitudes).transpose(0, 1)
        beams = torch.linalg.solve(reported_channels @ reported_channels.mH, reported_channels)
        squared_norms = torch.view_as_real(beams).square().sum((-1, -2))
        amplitudes = (w * self.amplitudes).transpose(0, 1) @ beams.mH
        powers = (
            GAMMA * (amplitudes.real.square() + amplitudes.imag.square()) / squared_norms[:, None]
        )
        signal = powers.diagonal(dim1=1, dim2=2)
        return float(torch.log2(1 + signal / (powers.sum(-1) - signal + 1)).sum(-1).mean())


def benchmark_torch() -> tuple[float, float]:
    """Return the time per draw in microseconds, and the sum rate in bit/s/Hz."""
    torch.set_num_threads(1)
    torch.manual_seed(1)
    groups = [Group(amplitudes) for amplitudes in read_amplitudes()]
    min_seconds_per_draw = math.inf
    rates = []
    for batch_size in (32, 64, 128, 256, 512, 1024):
        batch_count = 16384 // batch_size
        start = time.process_time()
        rates.append(
            sum(g.compute_sum_rate(batch_size) for _ in range(batch_count) for g in groups)
            / batch_count
        )
        min_seconds_per_draw = min(
            min_seconds_per_draw, (time.process_time() - start) / (batch_count * batch_size)
        )
    return 1e6 * min_seconds_per_draw, sum(rates) / len(rates)


def main() -> None:
    fdd_mimo_us = float(run_example("fdd-mimo-bench", "--case=monte-carlo-draw")[0]["value"])
    with torch.inference_mode():
        torch_us, rate = benchmark_torch()
    print(f"PyTorch   {torch_us:6.2f} us per draw (sum rate {rate:.2f} bit/s/Hz)")
    print(f"fdd-mimo  {fdd_mimo_us:6.2f} us per draw")
    print(f"ratio     {torch_us / fdd_mimo_us:6.1f}")


if __name__ == "__main__":
    main()
