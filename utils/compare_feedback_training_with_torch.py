#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Time the relay paper's recipe in PyTorch against fdd-mimo's default recipe, on all cores.

Both train for 4 antennas, 6 bits, |t| = 0.6 and pilots at 4 dB. The metric is mean gain per hop.
"""

import math
import tempfile
import time

import torch
from exchange_with_torch import build_network
from run_example import run_example
from torch import nn

ANTENNA_COUNT = 4
FEEDBACK_BITS = 6
CORRELATION = 0.6
SNR_DB = 4
STEP_COUNT = 10000
BATCH_SIZE = 2000


def make_network(
    input_count: int, width_factors: tuple[int, ...], output_count: int
) -> nn.Sequential:
    hidden_layers = "".join(
        f" dense:{factor * ANTENNA_COUNT} batchnorm relu" for factor in width_factors
    )
    return build_network(f"{input_count}{hidden_layers} dense:{output_count}")


class Hop(nn.Module):  # type: ignore[misc]
    """An encoder, a decoder, and the channel between them."""

    def __init__(self, downstream_bit_count: int) -> None:
        super().__init__()
        self.encoder = make_network(
            2 * ANTENNA_COUNT**2 + downstream_bit_count, (50, 30, 20), FEEDBACK_BITS
        )
        self.decoder = make_network(FEEDBACK_BITS, (20, 30, 50), 2 * ANTENNA_COUNT)
        index = torch.arange(ANTENNA_COUNT)
        covariance = CORRELATION ** (index[:, None] - index).abs()
        self.colouring = torch.linalg.cholesky(covariance).T.cfloat()
        self.pilots = torch.fft.fft(torch.eye(ANTENNA_COUNT), norm="ortho")

    def forward(self, downstream_bits: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Draw a batch of channels, and return the feedback bits and the beamforming gains."""
        shape = (len(downstream_bits), ANTENNA_COUNT, ANTENNA_COUNT)
        channel = torch.randn(shape, dtype=torch.cfloat) @ self.colouring
        received = channel @ self.pilots + 10 ** (-SNR_DB / 20) * torch.randn_like(channel)
        soft_bits = self.encoder(
            torch.cat([torch.view_as_real(received).flatten(1), downstream_bits], 1)
        ).tanh()
        threshold = 2 * torch.rand_like(soft_bits) - 1 if self.training else 0
        bits = soft_bits + (torch.where(soft_bits >= threshold, 1.0, -1.0) - soft_bits).detach()
        beam = torch.view_as_complex(
            nn.functional.normalize(self.decoder(bits)).unflatten(1, (-1, 2))
        )
        return bits, torch.view_as_real((channel * beam[:, None]).sum(-1)).square().sum((1, 2))


def train_with_torch() -> tuple[float, float]:
    """Return the training time in seconds and the mean gain in dB."""
    torch.manual_seed(1)
    hops = nn.ModuleList([Hop(FEEDBACK_BITS), Hop(0)])

    def compute_gains(sample_count: int) -> torch.Tensor:
        bits, second_hop_gain = hops[1](torch.empty(sample_count, 0))
        return torch.stack([hops[0](bits)[1], second_hop_gain])

    optimiser = torch.optim.Adam(hops.parameters(), 1e-3, fused=True)
    start = time.perf_counter()
    for _ in range(STEP_COUNT):
        optimiser.zero_grad()
        (-compute_gains(BATCH_SIZE).prod(0).mean()).backward()
        optimiser.step()
    seconds = time.perf_counter() - start
    hops.eval()
    with torch.no_grad():
        return seconds, 10 * math.log10(compute_gains(100000).mean())


def main() -> None:
    link_flags = [f"--antennas={ANTENNA_COUNT}", f"--correlation={CORRELATION}", f"--snr={SNR_DB}"]
    with tempfile.TemporaryDirectory() as temp_directory:
        training_row = run_example(
            "fdd-mimo-train-feedback", *link_flags, f"--output={temp_directory}/weights"
        )[-1]
        evaluation_row = run_example(
            "fdd-mimo-relay-ser",
            *link_flags,
            "--feedback=neural",
            f"--weights={temp_directory}/weights",
        )[0]
    print(
        f"fdd-mimo {float(training_row['seconds']):6.1f} s, "
        f"gain {float(evaluation_row['gain_db']):.2f} dB"
    )
    print("PyTorch  {:6.1f} s, gain {:.2f} dB".format(*train_with_torch()))


if __name__ == "__main__":
    main()
