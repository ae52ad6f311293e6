#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Measure the time to train the first group's network to 80% validation accuracy, on all cores.

The argument is a file from fdd-mimo-train-dimensions --export. PyTorch uses the same samples and
input scaling, and runs the paper's recipe and then the default recipe. The times of both
implementations exclude validation.
"""

import sys
import tempfile
import time

import numpy as np
import torch
from exchange_with_torch import build_network
from run_example import run_example
from torch import nn

TARGET_ACCURACY = 0.8
VALIDATION_INTERVAL_STEPS = 2
TIMEOUT_SECONDS = 120


def train_network(samples: torch.Tensor, batch_size: int, beta1: float, l2: float) -> str:
    """Train until TARGET_ACCURACY or TIMEOUT_SECONDS is reached, and return a result summary."""
    torch.manual_seed(1)
    inputs, labels = samples[:, 5:202], samples[:, 202].long() - 1
    inputs = (inputs - inputs.mean(0)) / inputs.std(0).clamp(min=0.1)
    targets = nn.functional.one_hot(labels, 64).float()
    training_count = len(samples) * 85 // 100
    network = build_network("197" + " dense:200 tanh" * 6 + " dense:64 softmax")
    weights = [nn.init.xavier_uniform_(p) for p in network.parameters() if p.dim() == 2]
    biases = [nn.init.zeros_(p) for p in network.parameters() if p.dim() == 1]
    parameter_groups = [{"params": weights, "weight_decay": l2}, {"params": biases}]
    optimiser = torch.optim.Adam(parameter_groups, 1e-3, (beta1, 0.99), fused=True)
    step_count, seconds = 0, 0.0
    while seconds < TIMEOUT_SECONDS:
        for batch_indices in torch.randperm(training_count).split(batch_size):
            start = time.perf_counter()
            optimiser.zero_grad()
            outputs = network(inputs[batch_indices])
            loss = nn.functional.binary_cross_entropy(
                outputs, targets[batch_indices], reduction="sum"
            )
            (loss / len(batch_indices)).backward()
            optimiser.step()
            seconds += time.perf_counter() - start
            step_count += 1
            if step_count % VALIDATION_INTERVAL_STEPS == 0:
                with torch.no_grad():
                    is_correct = (
                        network(inputs[training_count:]).argmax(1) == labels[training_count:]
                    )
                if is_correct.float().mean() >= TARGET_ACCURACY:
                    return format_result(
                        float(is_correct.float().mean()), seconds, step_count, batch_size
                    )
    return f"target accuracy not reached in {TIMEOUT_SECONDS} s"


def format_result(accuracy: float, seconds: float, step_count: int, batch_size: int) -> str:
    ms_per_step = 1e3 * seconds / step_count
    return (
        f"{accuracy:.1%} after {seconds:.2f} s: "
        f"{step_count} steps of {batch_size}, {ms_per_step:.2f} ms each"
    )


def main() -> None:
    torch.set_flush_denormal(True)
    samples = torch.from_numpy(np.load(sys.argv[1]))
    train_network(samples, 500, 0.9, 2e-4)  # Warm-up run
    for recipe, batch_size, beta1, l2 in (("paper", 1000, 0.98, 0.01), ("default", 500, 0.9, 2e-4)):
        print(f"PyTorch,  {recipe} recipe:", train_network(samples, batch_size, beta1, l2))
        with tempfile.TemporaryDirectory() as temp_directory:
            flags = [
                f"--data={sys.argv[1]}",
                f"--output={temp_directory}/weights",
                f"--recipe={recipe}",
            ]
            flags += [
                f"--validate-steps={VALIDATION_INTERVAL_STEPS}",
                f"--stop-at={TARGET_ACCURACY}",
            ]
            rows = run_example("fdd-mimo-train-dimensions", *flags)
        row = [row for row in rows if row["network"] == "group 1"][-1]
        accuracy, seconds = float(row["validation_accuracy"]), float(row["seconds"])
        print(
            f"fdd-mimo, {recipe} recipe:",
            format_result(accuracy, seconds, int(row["steps"]), batch_size),
        )


if __name__ == "__main__":
    main()
