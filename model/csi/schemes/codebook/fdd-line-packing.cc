// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-line-packing.h"

#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-require.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

constexpr Index BLOCK_LINE_COUNT = 64;

/// Lines as real columns, real parts above imaginary parts.
using Lines = Eigen::MatrixXf;

/**
 * Set `gradient` to the gradient of the sum over pairs of exp(sharpness |a^H b|^2), up to a factor.
 * @return The maximum |a^H b|^2.
 */
float
ComputeCoherenceGradient(const Lines& lines, float sharpness, Lines& gradient)
{
    const Index dimensionCount = lines.rows() / 2;
    Lines rotatedLines(lines.rows(), lines.cols()); // Each line multiplied by j
    rotatedLines << -lines.bottomRows(dimensionCount), lines.topRows(dimensionCount);
    gradient.resizeLike(lines);
    Eigen::ArrayXf maxCorrelations(lines.cols());
    Eigen::MatrixXf real;
    Eigen::MatrixXf imaginary;
    Eigen::ArrayXf weights;
    for (Index firstLine = 0; firstLine < lines.cols(); firstLine += BLOCK_LINE_COUNT)
    {
        const auto block =
            lines.middleCols(firstLine, std::min(BLOCK_LINE_COUNT, lines.cols() - firstLine));
        real.noalias() = lines.transpose() * block;
        imaginary.noalias() = rotatedLines.transpose() * block;
        for (Index i = 0; i < block.cols(); ++i)
        {
            real(firstLine + i, i) = 0;
            weights = real.col(i).array().square() + imaginary.col(i).array().square();
            maxCorrelations[firstLine + i] = weights.maxCoeff();
            weights = (sharpness * (weights - maxCorrelations[firstLine + i])).max(-30.0F).exp();
            real.col(i).array() *= weights;
            imaginary.col(i).array() *= weights;
        }
        gradient.middleCols(firstLine, block.cols()).noalias() =
            lines * real + rotatedLines * imaginary;
    }
    const float squaredCoherence = maxCorrelations.maxCoeff();
    for (Index i = 0; i < lines.cols(); ++i)
    {
        gradient.col(i) -= lines.col(i) * lines.col(i).dot(gradient.col(i));
        gradient.col(i) *=
            std::exp(std::max(sharpness * (maxCorrelations[i] - squaredCoherence), -30.0F));
    }
    return squaredCoherence;
}

/**
 * Reduce the coherence of `lines` by gradient descent with momentum.
 * @return The resulting maximum |a^H b|^2.
 */
float
MinimiseCoherence(Lines& lines, int stepCount, float initialSharpness, float finalSharpness)
{
    Lines bestLines = lines;
    float minSquaredCoherence = 2;
    Lines gradient;
    Lines velocity = Lines::Zero(lines.rows(), lines.cols());
    const float momentum = 1 - std::clamp(8.0F / static_cast<float>(stepCount), 0.05F, 1.0F);
    for (int step = 0; step < stepCount; ++step)
    {
        const float progress = static_cast<float>(step) / static_cast<float>(stepCount);
        const float sharpness =
            initialSharpness * std::pow(finalSharpness / initialSharpness, progress * progress);
        if (const float squaredCoherence = ComputeCoherenceGradient(lines, sharpness, gradient);
            squaredCoherence < minSquaredCoherence)
        {
            minSquaredCoherence = squaredCoherence;
            bestLines = lines;
        }
        const float stepSize = std::min(0.2F, 1 / sharpness) * (1 - progress);
        velocity = momentum * velocity -
                   gradient * (stepSize / (gradient.colwise().norm().maxCoeff() + 1e-20F));
        lines += velocity;
        lines.colwise().normalize();
    }
    lines = bestLines;
    return minSquaredCoherence;
}

} // namespace

ComplexMatrix
PackLines(uint32_t dimensionCount, uint32_t lineCount)
{
    RequireInRange("the number of dimensions of a line packing", dimensionCount, 1, MAX_ANTENNAS);
    RequireInRange("the number of lines of a line packing", lineCount, 1, 1U << MAX_CODEBOOK_BITS);
    if (lineCount <= dimensionCount)
    {
        return ComplexMatrix::Identity(dimensionCount, lineCount);
    }
    // Approximate run time of one step, in ns. The complete search takes at most about 2 s.
    const double stepCostNs = 2000 + 0.15 * lineCount * lineCount * (dimensionCount + 5);
    const double stepBudget = 1e9 / stepCostNs;
    const int stepCount = static_cast<int>(std::clamp(stepBudget, 8.0, 600.0));
    const int startCount =
        dimensionCount == 1 ? 1 : static_cast<int>(std::clamp(stepBudget / stepCount, 1.0, 40.0));
    // Approximate distance between neighbouring lines, on the scale of |a^H b|^2.
    const auto neighbourDistance = static_cast<float>(
        dimensionCount == 1 ? 1
                            : std::min(1.0, 2 * std::pow(lineCount, -1.0 / (dimensionCount - 1))));

    Random random(0);
    Lines bestLines;
    float minSquaredCoherence = 3;
    for (int start = 0; start < startCount; ++start)
    {
        const ComplexMatrix initialLines =
            GaussianMatrix(random, dimensionCount, lineCount).colwise().normalized();
        Lines lines(2 * dimensionCount, lineCount);
        lines << initialLines.real().cast<float>(), initialLines.imag().cast<float>();
        if (const float squaredCoherence =
                MinimiseCoherence(lines, stepCount, 8 / neighbourDistance, 200 / neighbourDistance);
            squaredCoherence < minSquaredCoherence)
        {
            minSquaredCoherence = squaredCoherence;
            bestLines = lines;
        }
    }
    MinimiseCoherence(bestLines, stepCount, 100 / neighbourDistance, 5000 / neighbourDistance);
    return (bestLines.topRows(dimensionCount).cast<Complex>() +
            Complex(0, 1) * bestLines.bottomRows(dimensionCount).cast<Complex>())
        .colwise()
        .normalized();
}

} // namespace ns3::fddmimo
