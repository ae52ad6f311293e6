#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Convert networks between PyTorch and fdd-mimo.

Run as a script, it trains a small network and writes test/reference/torch-network.safetensors.
"""

import json
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn

REPOSITORY = Path(__file__).resolve().parent.parent


class Sign(nn.Module):  # type: ignore[misc]
    """The binarise layer in inference mode."""

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.where(inputs >= 0, 1.0, -1.0)


def build_network(architecture: str) -> nn.Sequential:
    """Build the network for an architecture such as "4 dense:16 batchnorm relu dense:2"."""
    input_width, *tokens = architecture.split()
    width = int(input_width)
    activations = {"tanh": nn.Tanh, "relu": nn.ReLU, "sigmoid": nn.Sigmoid, "binarise": Sign}
    layers = []
    for token in tokens:
        if token.startswith("dense:"):
            layers.append(nn.Linear(width, int(token[6:])))
            width = layers[-1].out_features
        elif token == "batchnorm":
            layers.append(nn.BatchNorm1d(width))
        else:
            layers.append(nn.Softmax(-1) if token == "softmax" else activations[token]())
    return nn.Sequential(*layers)


def load(path: Path, name: str) -> tuple[nn.Sequential, torch.Tensor, torch.Tensor]:
    """Return network `name` of a weight file, with its input offset and scale.

    The network expects (input - offset) * scale.
    """
    prefix = f"{name}." if name else ""
    with safe_open(path, "pt") as file:
        metadata = file.metadata()
    network = build_network(metadata[prefix + "architecture"])
    tensors = load_file(path).items()
    network.load_state_dict({k.removeprefix(prefix): v for k, v in tensors if k.startswith(prefix)})
    offset = torch.tensor(json.loads(metadata.get(prefix + "input_offset", "0")))
    scale = torch.tensor(json.loads(metadata.get(prefix + "input_scale", "1")))
    return network.eval(), offset, scale


def main() -> None:
    torch.manual_seed(1)
    architecture = "6 dense:12 batchnorm relu dense:9 tanh dense:7 sigmoid dense:4 softmax"
    network = build_network(architecture)
    optimiser = torch.optim.Adam(network.parameters(), 0.02)
    for _ in range(200):
        inputs = 2 * torch.randn(64, 6) + 1
        optimiser.zero_grad()
        nn.functional.nll_loss(network(inputs).log(), inputs[:, :4].argmax(1)).backward()
        optimiser.step()
    inputs = 2 * torch.randn(16, 6) + 1
    save_file(
        network.eval().state_dict(prefix="net.")
        | {"inputs": inputs, "outputs": network(inputs).detach()},
        REPOSITORY / "test/reference/torch-network.safetensors",
        {"format_version": "1", "net.architecture": architecture},
    )


if __name__ == "__main__":
    main()
