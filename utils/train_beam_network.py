#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Train the built-in network of --feedback=neural, which maps a link's statistics to its beams.

doc/weights.rst gives the equations, and model/csi/schemes/neural/fdd-beam-network.cc implements
them. This script draws synthetic eigenvalue spectra, so no covariance of the simulator's channel
models is in the training set.
"""

import argparse
import json
import math
import struct
import sys
from pathlib import Path

import torch
from torch import Tensor, nn

TABLE_DIMENSIONS = (2, 3, 4, 6, 8, 12, 16, 24, 40)  # eigenmodes per codeword table
MAX_TABLE_BITS = 10
MAX_MODE_COUNT = 64
FEATURE_COUNT = 14
HIDDEN_WIDTH = 48
LINKS_PER_STEP = 8


def draw_links(link_count: int) -> tuple[Tensor, Tensor]:
    """Draw each eigenmode's estimate and error variance, strongest first: [links, modes]."""

    def draw_uniform(min_value: float, max_value: float) -> Tensor:
        return min_value + (max_value - min_value) * torch.rand(link_count, 1)

    def draw_bernoulli(probability: float) -> Tensor:
        return torch.rand(link_count, 1) < probability

    mode_index = torch.arange(MAX_MODE_COUNT)
    mode_count = draw_uniform(math.log(2), math.log(MAX_MODE_COUNT + 1)).exp().floor()
    relative_index = mode_index / mode_count
    # Components of the log spectrum: exponential decay, power-law decay, a steep roll-off, a
    # dominant path and log-normal variation.
    log_variances = draw_bernoulli(0.4) * draw_uniform(0, 3).square() * -relative_index
    log_variances = (
        log_variances - draw_bernoulli(0.4) * draw_uniform(0, 1.6).square() * mode_index.log1p()
    )
    log_variances = (
        log_variances
        - draw_bernoulli(0.3) * draw_uniform(0, 20) * (relative_index - draw_uniform(0, 1)).relu()
    )
    log_variances = log_variances + draw_bernoulli(0.2) * draw_uniform(0, 3) * (
        mode_index < draw_uniform(0, 2)
    )
    log_variances = log_variances + draw_bernoulli(0.4) * draw_uniform(0, 1).square() * torch.randn(
        link_count, MAX_MODE_COUNT
    )
    variances = (log_variances.exp() * (relative_index < 1)).sort(descending=True).values
    variances = variances / variances.sum(1, keepdim=True) * mode_count
    noise_variance = draw_bernoulli(0.8) * 10 ** draw_uniform(-2, 1.2) + 1e-12
    estimate_variances = variances.square() / (variances + noise_variance)
    return estimate_variances, (variances - estimate_variances).relu()


def compute_reverse_water_filling(estimate_variances: Tensor, bits: int) -> Tensor:
    """Return the bits allocated to each eigenmode; negative below the water level."""
    log_variances = (estimate_variances / estimate_variances[:, :1]).clamp(min=1e-12).log2()
    water_levels = (log_variances.cumsum(1) - bits - 1) / torch.arange(1, MAX_MODE_COUNT + 1)
    return log_variances - water_levels.max(1, keepdim=True).values


def list_table_dimensions(bits: int) -> list[int]:
    """Return the table dimensions needed for 2^bits codewords, which span at most 2^bits modes."""
    return [
        dimension
        for previous, dimension in zip((0, *TABLE_DIMENSIONS), TABLE_DIMENSIONS, strict=False)
        if previous < 2**bits
    ]


def compute_features(
    estimate_variances: Tensor,
    error_variances: Tensor,
    bits: int,
    antenna_count: int,
    dimension: int,
) -> Tensor:
    """Return the network inputs: [links, dimension, FEATURE_COUNT]."""
    bit_allocations = (
        compute_reverse_water_filling(estimate_variances, bits)[:, :dimension].clamp(-4, 12) / 4
    )
    estimate_variances, error_variances, max_variance = (
        estimate_variances[:, :dimension],
        error_variances[:, :dimension],
        estimate_variances[:, :1],
    )
    relative_amplitudes = (estimate_variances / max_variance).sqrt()
    error_differences = (
        ((error_variances[:, :1] - error_variances).relu() / max_variance).log1p().clamp(max=4)
    )
    mode_index = torch.arange(dimension)
    mode_features = [
        relative_amplitudes,
        bit_allocations,
        (error_variances / (max_variance + error_variances[:, :1])).sqrt(),
        error_differences,
        mode_index == 0,
        mode_index / dimension,
    ]
    link_features = [
        relative_amplitudes[:, 1:2],
        bit_allocations[:, :1],
        error_differences[:, 1:2],
        relative_amplitudes.mean(1, keepdim=True),
    ]
    link_features.append((bit_allocations > 0).float().mean(1, keepdim=True))
    size_features = [
        torch.tensor(x) for x in (bits / 10, math.log2(antenna_count) / 3, math.log2(dimension) / 5)
    ]
    return torch.stack(
        [
            x.float().expand_as(relative_amplitudes)
            for x in mode_features + link_features + size_features
        ],
        2,
    )


def make_beams(shaping_network: nn.Module, table: Tensor, features: Tensor) -> Tensor:
    """Return each link's unit-norm beams: [links, codewords, dimension]."""
    outputs = shaping_network(features)[:, None]
    codewords = torch.view_as_complex(table)
    codewords = codewords / codewords.norm(dim=1, keepdim=True)
    offset = (
        outputs[..., 1] / math.sqrt(codewords.shape[1]) / (codewords.abs().square() + 1e-4).sqrt()
    )
    beams = codewords * (features[:, None, :, 0] * (outputs[..., 0].exp() + offset))
    return beams / (beams.norm(dim=2, keepdim=True) + 1e-9)


def measure_gain(
    beams: Tensor, estimate_variances: Tensor, error_variances: Tensor, antenna_count: int
) -> Tensor:
    """Return each link's mean of E[|H c|^2 | pilots] over random H, with the best beam c per H."""
    link_count, codeword_count, dimension = beams.shape
    draw_count = int(max(256, codeword_count) / math.sqrt(antenna_count))
    channels = torch.randn(link_count, draw_count, antenna_count, dimension, dtype=torch.cfloat)
    channels = channels * estimate_variances[:, None, None, :dimension].sqrt()
    error_gains = antenna_count * (beams.abs().square() * error_variances[:, None, :dimension]).sum(
        2
    )
    best_indices = []
    with torch.no_grad():
        for link_beams, link_channels, link_error_gains in zip(
            beams, channels, error_gains, strict=True
        ):
            real_and_imag = torch.view_as_real(
                torch.cat([link_channels, 1j * link_channels], 1)
            ).flatten(2)
            gains = (real_and_imag @ torch.view_as_real(link_beams).flatten(1).T).square_().sum(1)
            best_indices.append(gains.add_(link_error_gains).numpy().argmax(1).tolist())
    selection = (torch.arange(link_count)[:, None], torch.tensor(best_indices))
    received = torch.view_as_real((channels * beams[selection].conj()[:, :, None]).sum(3))
    return (received.square().sum((2, 3)) + error_gains[selection]).mean(1)


def train_network(
    shaping_network: nn.Module, tables: dict[tuple[int, int], Tensor], round_count: int
) -> None:
    """Maximise the mean gain in dB. Each round runs one step per table, on links that select it."""
    estimate_variances, error_variances = draw_links(200000)
    links_by_table = {}
    for bits, dimension in tables:
        dimensions = torch.tensor(list_table_dimensions(bits))
        active_mode_count = (
            (compute_reverse_water_filling(estimate_variances, bits) > 0)
            .sum(1)
            .clamp(max=dimensions[-1])
        )
        links_by_table[bits, dimension] = (
            dimensions[torch.bucketize(active_mode_count, dimensions)] == dimension
        ).nonzero()[:, 0]
    parameter_groups = [
        {"params": shaping_network.parameters(), "lr": 2e-3},
        {"params": tables.values(), "lr": 0.08},
    ]
    optimiser = torch.optim.Adam(parameter_groups, betas=(0.8, 0.99))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, round_count)
    keys = list(tables)
    for round_index in range(round_count):
        for bits, dimension in (keys[index] for index in torch.randperm(len(keys))):
            antenna_count = (1, 1, 1, 1, 2, 2, 3, 4, 4, 8)[torch.randint(10, ())]
            link_indices = links_by_table[bits, dimension][
                torch.randint(len(links_by_table[bits, dimension]), (LINKS_PER_STEP,))
            ]
            variances = estimate_variances[link_indices], error_variances[link_indices]
            beams = make_beams(
                shaping_network,
                tables[bits, dimension],
                compute_features(*variances, bits, antenna_count, dimension),
            )
            optimiser.zero_grad()
            (-measure_gain(beams, *variances, antenna_count).log().mean()).backward()
            optimiser.step()
        schedule.step()
        if round_index % 20 == 0:
            print(f"round {round_index} of {round_count}", flush=True)


def save_weights(
    shaping_network: nn.Module, tables: dict[tuple[int, int], Tensor], path: Path
) -> None:
    """Write a weight file. Each table is stored as a dense layer with one-hot inputs."""
    metadata = {
        "format_version": "1",
        "purpose": "beam-network",
        "command": " ".join(["utils/train_beam_network.py", *sys.argv[2:]]),
        "shaper.architecture": (
            f"{FEATURE_COUNT} dense:{HIDDEN_WIDTH} relu dense:{HIDDEN_WIDTH} relu dense:2"
        ),
    }
    tensors = shaping_network.state_dict(prefix="shaper.")
    for (bits, dimension), table in tables.items():
        name = f"bits{bits}.span{dimension}"
        metadata[f"{name}.architecture"] = f"{2**bits} dense:{2 * dimension}"
        tensors[f"{name}.0.weight"] = nn.functional.normalize(table.detach().flatten(1)).T
        tensors[f"{name}.0.bias"] = torch.zeros(2 * dimension)
    header: dict[str, object] = {"__metadata__": metadata}
    data = b""
    for name, tensor in tensors.items():
        start = len(data)
        data += tensor.contiguous().numpy().astype("<f2").tobytes()
        header[name] = {"dtype": "F16", "shape": tensor.shape, "data_offsets": [start, len(data)]}
    header_bytes = json.dumps(header, separators=(",", ":")).encode()
    path.write_bytes(struct.pack("<Q", len(header_bytes)) + header_bytes + data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="path of the output weight file")
    parser.add_argument("--rounds", type=int, default=200, help="training steps per table")
    flags = parser.parse_args()

    torch.manual_seed(0)
    torch.set_num_threads(1)
    layers = [
        nn.Linear(FEATURE_COUNT, HIDDEN_WIDTH),
        nn.ReLU(),
        nn.Linear(HIDDEN_WIDTH, HIDDEN_WIDTH),
        nn.ReLU(),
    ]
    shaping_network = nn.Sequential(*layers, nn.Linear(HIDDEN_WIDTH, 2))
    tables = {
        (bits, dimension): torch.randn(2**bits, dimension, 2, requires_grad=True)
        for bits in range(1, MAX_TABLE_BITS + 1)
        for dimension in list_table_dimensions(bits)
    }
    train_network(shaping_network, tables, flags.rounds)
    save_weights(shaping_network, tables, flags.output)


if __name__ == "__main__":
    main()
