#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Train a vector-quantised autoencoder on exported channels, and save it for --feedback=onnx.

The model steers the strongest beam to broadside. It then approximates the ports x sub-bands matrix
as a sum of terms a f^T. Each term has learned codebooks for its beam a and frequency response f.
The latent holds the bits of the indices as -1 and 1, so a report can be truncated after any term.
"""

import argparse
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

BITS_PER_ENTRY = 1  # quantiser resolution of the latent
BEAM_BITS = 8  # size of a term's beam index
# Size of a term's frequency response index. The first term has a flat response, and uses these bits
# for the steering vector index.
RESPONSE_BITS = 7
TERM_BITS = BEAM_BITS + RESPONSE_BITS
CANDIDATE_BEAM_COUNT = 2  # beams for which the encoder evaluates every frequency response
DEFAULT_TERM_COUNT = 6  # terms per report if the simulation does not set --bits

# A complex tensor is [batch, 2, ...], as ONNX has no complex numbers.


def conjugate(x: Tensor) -> Tensor:
    return torch.stack([x[:, 0], -x[:, 1]], 1)


def multiply_elementwise(x: Tensor, y: Tensor) -> Tensor:
    """Return the element-wise complex product."""
    (a, b), (c, d) = x.unbind(1), y.unbind(1)
    return torch.stack([a * c - b * d, a * d + b * c], 1)


def multiply_matrices(x: Tensor, y: Tensor) -> Tensor:
    """Return the complex matrix product."""
    (a, b), (c, d) = x.unbind(1), y.unbind(1)
    return torch.stack([a @ c - b @ d, a @ d + b @ c], 1)


def compute_power(x: Tensor) -> Tensor:
    return x[:, 0] * x[:, 0] + x[:, 1] * x[:, 1]


def compute_inner_product(x: Tensor, y: Tensor) -> Tensor:
    """Return x^H y over the ports: [batch, 2, 1, sub-bands]."""
    return multiply_elementwise(conjugate(x), y).sum(2, keepdim=True)


def normalise_ports(x: Tensor) -> Tensor:
    """Scale x to unit norm along the port axis."""
    return x / (compute_power(x).sum(1, keepdim=True) + 1e-12).sqrt()[:, None]


def compute_sgcs(estimate: Tensor, channel: Tensor) -> Tensor:
    """Return the squared cosine similarity over the ports, averaged over samples and sub-bands."""
    return compute_power(
        compute_inner_product(normalise_ports(estimate), normalise_ports(channel))
    ).mean()


def compute_projection_power(vectors: Tensor, x: Tensor) -> Tensor:
    """Return |v^H x|^2 for each v in `vectors` [count, 2, ports]: [batch, sub-bands, count]."""
    real = vectors.flatten(1)
    imag = torch.cat([-vectors[:, 1], vectors[:, 0]], 1)
    rows = x.flatten(1, 2).transpose(1, 2)
    return (rows @ real.T).square() + (rows @ imag.T).square()


def compute_residual(estimate: Tensor, x: Tensor) -> Tensor:
    """Return the phase-aligned residual to the unit-norm columns x: the SGCS gradient direction."""
    inner_product = compute_inner_product(estimate, x)
    scale = compute_power(inner_product) / compute_power(estimate).sum(1, keepdim=True)
    return multiply_elementwise(x, conjugate(inner_product)) - estimate * scale[:, None]


class Codebooks(nn.Module):  # type: ignore[misc]
    """The codebooks and steering vectors shared by the encoder and the decoder."""

    def __init__(
        self, port_count: int, row_count: int, subband_count: int, term_count: int
    ) -> None:
        super().__init__()
        self.term_count = term_count
        port, index = (
            torch.arange(port_count) % (port_count // 2),
            torch.arange(2**RESPONSE_BITS)[:, None],
        )
        vertical_count = 4 if row_count > 1 else 1
        phase_cycles = (
            port // row_count * (index // vertical_count) / (len(index) // vertical_count)
            + port % row_count * (index % vertical_count) / vertical_count
        )
        angles = 2 * torch.pi * phase_cycles
        self.register_buffer("steerings", torch.stack([angles.cos(), angles.sin()], 1))
        self.beams = nn.Parameter(torch.randn(term_count, 2**BEAM_BITS, 2, port_count))
        self.responses = nn.Parameter(
            0.28 * torch.randn(term_count, 2**RESPONSE_BITS, 2, subband_count)
        )

    def select_terms(self, x: Tensor, term_count: int) -> tuple[list[Tensor], Tensor]:
        """Select each term greedily to maximise the SGCS. Return the indices and the residual."""
        polarisation_pairs = zip(self.steerings.chunk(2, 2), x.chunk(2, 2), strict=True)
        steering = (
            torch.stack([compute_projection_power(*pair) for pair in polarisation_pairs])
            .sum((0, 2))
            .argmax(1)
        )
        x = multiply_elementwise(normalise_ports(x), conjugate(self.steerings[steering])[..., None])
        if term_count == 0:
            return [], x
        beam = compute_projection_power(normalise_ports(self.beams[0]), x).sum(1).argmax(1)
        indices = [steering * 2**BEAM_BITS + beam]
        estimate = normalise_ports(self.beams[0])[beam][..., None].expand_as(x)
        for term in range(1, term_count):
            beams, responses = normalise_ports(self.beams[term]), self.responses[term]
            candidate_beams = (
                compute_projection_power(beams, compute_residual(estimate, x))
                .sum(1)
                .topk(CANDIDATE_BEAM_COUNT)
                .indices
            )
            adjoints = conjugate(beams)[candidate_beams].transpose(1, 2)
            # Each candidate is e + a f: [batch, 2, beams, responses, sub-bands].
            f = conjugate(responses).transpose(0, 1)[None, :, None]
            inner_product = compute_inner_product(estimate, x)[:, :, None] + multiply_elementwise(
                f, multiply_matrices(adjoints, x)[:, :, :, None]
            )
            cross_term = multiply_elementwise(
                f, multiply_matrices(adjoints, estimate)[:, :, :, None]
            )[:, 0]
            squared_norms = (
                compute_power(estimate).sum(1)[:, None, None] + 2 * cross_term + compute_power(f)
            )
            best_index = (compute_power(inner_product) / squared_norms).sum(3).flatten(1).argmax(1)
            beam = candidate_beams.gather(1, (best_index // 2**RESPONSE_BITS)[:, None])[:, 0]
            response = best_index % 2**RESPONSE_BITS
            indices.append(response * 2**BEAM_BITS + beam)
            estimate = estimate + multiply_elementwise(
                beams[beam][..., None], responses[response][:, :, None]
            )
        return indices, compute_residual(estimate, x)


class Encoder(nn.Module):  # type: ignore[misc]
    def __init__(self, codebooks: Codebooks) -> None:
        super().__init__()
        self.codebooks = codebooks

    def forward(self, x: Tensor) -> Tensor:
        with torch.no_grad():
            indices = torch.stack(self.codebooks.select_terms(x, self.codebooks.term_count)[0], 1)
        return (indices[..., None] // 2 ** torch.arange(TERM_BITS) % 2 * 2.0 - 1).flatten(1)


class Decoder(nn.Module):  # type: ignore[misc]
    def __init__(self, codebooks: Codebooks) -> None:
        super().__init__()
        self.codebooks = codebooks

    def forward(self, latent: Tensor) -> Tensor:
        codebooks = self.codebooks
        signs = latent.reshape(-1, codebooks.term_count, TERM_BITS)
        values = (signs > 0) * 2 ** torch.arange(TERM_BITS)
        beam, response = values[..., :BEAM_BITS].sum(2), values[..., BEAM_BITS:].sum(2)
        response = response // 2**BEAM_BITS
        term = torch.arange(codebooks.term_count)
        a = normalise_ports(codebooks.beams.flatten(0, 1))[term * 2**BEAM_BITS + beam].permute(
            0, 2, 3, 1
        )
        f = codebooks.responses.flatten(0, 1)[term * 2**RESPONSE_BITS + response].transpose(1, 2)
        f = f * signs[:, None, :, :1].abs()  # A term that is not sent is all zeros.
        estimate = a[..., :1] + multiply_matrices(a[..., 1:], f[:, :, 1:])
        return multiply_elementwise(estimate, codebooks.steerings[response[:, 0]][..., None])


def build(
    samples: Tensor, row_count: int, term_count: int
) -> tuple[nn.Module, nn.Module, list[int]]:
    """Return the encoder, the decoder and the supported latent sizes, with the default first."""
    codebooks = Codebooks(samples.shape[2], row_count, samples.shape[3], term_count)
    with torch.no_grad():
        for term in range(term_count):
            # Initialise the beams from the residuals of random samples, to avoid unused codewords.
            residual = codebooks.select_terms(
                samples[torch.randint(len(samples), (2**BEAM_BITS,))], term
            )[1]
            codebooks.beams[term] = normalise_ports(residual[..., samples.shape[3] // 2])
    term_counts = sorted(
        range(1, term_count + 1), key=lambda count: abs(count - DEFAULT_TERM_COUNT)
    )
    return Encoder(codebooks), Decoder(codebooks), [count * TERM_BITS for count in term_counts]


def quantise_latent(latent: Tensor, latent_size: int) -> Tensor:
    """Quantise as fdd-mimo does, with straight-through gradients, and mask to `latent_size`."""
    step = 2 / (2**BITS_PER_ENTRY - 1)
    rounded = latent + (((latent + 1) / step).round() * step - 1 - latent).detach()
    return rounded * (torch.arange(latent.shape[1]) < latent_size)


def train_model(
    encoder: nn.Module,
    decoder: nn.Module,
    latent_sizes: list[int],
    samples: Tensor,
    step_count: int,
) -> None:
    """Maximise the mean SGCS over `latent_sizes`, so that one model supports all of them."""
    optimiser = torch.optim.Adam(nn.ModuleList([encoder, decoder]).parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.015, step_count, pct_start=0.05)
    for step in range(step_count):
        batch = samples[torch.randint(len(samples), (256,))]
        latent = encoder(batch)
        similarity = torch.stack(
            [compute_sgcs(decoder(quantise_latent(latent, n)), batch) for n in latent_sizes]
        ).mean()
        optimiser.zero_grad()
        (-similarity).backward()
        optimiser.step()
        schedule.step()
        if step % 100 == 0:
            print(f"step {step}: SGCS {similarity.item():.3f}", flush=True)


def load_samples(*files: Path) -> Tensor:
    """Load and concatenate the samples of the .npy files."""
    return torch.from_numpy(np.concatenate([np.load(file) for file in files]))


def detect_input_format(samples: Tensor) -> str:
    """Infer the fdd_mimo.input value of exported samples from their signs and norms."""
    if samples.min() >= 0:
        return "AngleDelay"
    return "Eigenvectors" if (compute_power(samples).sum(1) - 1).abs().max() < 1e-3 else "Channel"


def save_model(
    encoder: nn.Module,
    decoder: nn.Module,
    latent_sizes: list[int],
    x: Tensor,
    output_directory: Path,
) -> None:
    """Export both ONNX models, with the input format and latent sizes as encoder metadata."""
    torch.onnx.export(decoder, (encoder(x[:1]),), output_directory / "decoder.onnx", dynamo=False)
    torch.onnx.export(encoder, (x[:1],), output_directory / "encoder.onnx", dynamo=False)
    model = onnx.load(output_directory / "encoder.onnx")
    metadata = {
        "fdd_mimo.input": detect_input_format(x),
        "fdd_mimo.bits_per_entry": str(BITS_PER_ENTRY),
        "fdd_mimo.latent_sizes": ",".join(map(str, latent_sizes)),
    }
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, output_directory / "encoder.onnx")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "shards", type=Path, nargs="+", help=".npy files from fdd-mimo-export-channels"
    )
    parser.add_argument(
        "--output", type=Path, required=True, help="output directory; must not contain ONNX models"
    )
    parser.add_argument(
        "--terms", type=int, default=11, help=f"maximum number of terms, of {TERM_BITS} bits each"
    )
    parser.add_argument("--rows", type=int, default=2, help="number of rows in the port array")
    parser.add_argument(
        "--steps", type=int, default=1000, help="number of training steps, of 256 samples each"
    )
    parser.add_argument(
        "--test", type=Path, nargs=2, help="test set: the --output and --truth files of an export"
    )
    flags = parser.parse_args()

    samples = load_samples(*flags.shards)
    test_sets = [load_samples(file) for file in flags.test or []]
    input_formats = {detect_input_format(x) for x in [*map(load_samples, flags.shards), *test_sets]}
    if len(input_formats) > 1 or "AngleDelay" in input_formats:
        parser.error(
            f"the input formats are {sorted(input_formats)}, but all files must be exported with "
            "--input=eigenvectors, or all with --input=channel"
        )
    if flags.terms < 2 or flags.steps < 40:
        parser.error(
            f"--terms is {flags.terms} and --steps is {flags.steps}, "
            "but they must be at least 2 and 40, respectively"
        )
    if flags.rows < 1 or samples.shape[2] % (2 * flags.rows):
        parser.error(
            f"--rows is {flags.rows}, but must be positive, and 2 polarisations x --rows "
            f"must divide the port count, {samples.shape[2]}"
        )
    if any(flags.output.glob("*.onnx")):
        parser.error(f"--output directory {flags.output} already contains an ONNX model")
    flags.output.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    encoder, decoder, latent_sizes = build(samples, flags.rows, flags.terms)
    train_model(encoder, decoder, latent_sizes, samples, flags.steps)

    encoder.eval()
    decoder.eval()
    with torch.no_grad():
        save_model(encoder, decoder, latent_sizes, samples, flags.output)
        if test_sets:
            latent = torch.cat([encoder(batch) for batch in test_sets[0].split(256)])
            for size in sorted(latent_sizes):
                similarity = compute_sgcs(decoder(quantise_latent(latent, size)), test_sets[1])
                print(f"test SGCS with {size * BITS_PER_ENTRY} bits: {similarity.item():.5f}")


if __name__ == "__main__":
    main()
