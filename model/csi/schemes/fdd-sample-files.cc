// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-sample-files.h"

#include "ns3/fdd-npy-array.h"
#include "ns3/fdd-npy.h"
#include "ns3/fdd-require.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

/// Remove the path loss from `samples`, so that their entries have a mean power of 1.
void
RemovePathLoss(ChannelSamples& samples)
{
    RealVector powers = RealVector::NullaryExpr(std::ssize(samples), [&](Index i) {
        return samples[i].cwiseAbs2().mean();
    });
    const double meanPower = powers.mean();
    std::ranges::nth_element(powers, powers.begin() + powers.size() / 2);

    // With Rayleigh fading the median power is 1.6 dB below the mean, and the element pattern adds
    // about the same amount. A larger spread indicates a separate path loss for each sample.
    const bool hasPerSamplePathLoss = powers[powers.size() / 2] < meanPower / 4;
    for (ComplexMatrix& sample : samples)
    {
        const double power = hasPerSamplePathLoss ? sample.cwiseAbs2().mean() : meanPower;
        sample /= power > 0 ? std::sqrt(power) : 1;
    }
}

} // namespace

ComplexMatrix
SampleCovariance(const ChannelSamples& samples)
{
    const ComplexMatrix& firstSample = samples.at(0);
    ComplexMatrix sum = ComplexMatrix::Zero(firstSample.cols(), firstSample.cols());
    for (const ComplexMatrix& sample : samples)
    {
        sum += ComputeAdjointProduct(sample, sample);
    }
    return sum / (std::ssize(samples) * firstSample.rows());
}

void
SaveSamples(const std::string& path, const ChannelSamples& samples)
{
    FloatMatrix values(2 * samples.at(0).size(), samples.size());
    for (Index i = 0; i < values.cols(); ++i)
    {
        values.col(i) =
            Eigen::Map<const RealVector>(reinterpret_cast<const double*>(samples[i].data()),
                                         values.rows())
                .cast<float>();
    }
    SaveNpy(path, values);
}

ChannelSamples
LoadSamples(const std::string& path, Index receiveAntennaCount, Index portCount)
{
    const NpyArray array(path);
    const std::vector<int64_t>& shape = array.GetShape();
    const std::vector<int64_t>& strides = array.GetStrides();
    const Index entryCount = receiveAntennaCount * portCount;
    const bool isMatrixLayout =
        array.IsComplex() &&
        shape == std::vector<int64_t>{shape[0], receiveAntennaCount, portCount};
    Require(isMatrixLayout ||
                shape == std::vector<int64_t>{shape[0], (array.IsComplex() ? 1 : 2) * entryCount},
            array.GetDescription(),
            " must be complex, of shape samples x ",
            receiveAntennaCount,
            " x ",
            portCount,
            " or samples x ",
            entryCount,
            "; or real, of shape samples x ",
            2 * entryCount);
    RequireInRange("the number of channel entries in '" + path + "'",
                   static_cast<double>(shape[0] * entryCount),
                   1,
                   0x1p29);

    ChannelSamples samples;
    double power = 0;
    for (int64_t sample = 0; sample < shape[0]; ++sample)
    {
        const auto readElement = [&](int64_t offset) {
            return array.GetEntry(sample * strides[0] + offset);
        };
        const auto readEntry = [&](Index row, Index port) {
            const Index entryIndex = port * receiveAntennaCount + row;
            return isMatrixLayout ? readElement(row * strides[1] + port * strides[2])
                   : array.IsComplex()
                       ? readElement(entryIndex * strides[1])
                       : Complex(readElement(2 * entryIndex * strides[1]).real(),
                                 readElement((2 * entryIndex + 1) * strides[1]).real());
        };
        power +=
            samples
                .emplace_back(ComplexMatrix::NullaryExpr(receiveAntennaCount, portCount, readEntry))
                .squaredNorm();
    }
    Require(std::isfinite(power) && power > 0,
            "'",
            path,
            "' must contain finite channels that are not all zero");
    RemovePathLoss(samples);
    return samples;
}

} // namespace ns3::fddmimo
