// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-accuracy.h"

#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-require.h"

namespace ns3::fddmimo
{

Accuracy
MeasureAccuracy(const SubbandChannels& estimate, const SubbandChannels& channel, double scale)
{
    double sgcsSum = 0;
    double errorSum = 0;
    double powerSum = 0;
    double rowCount = 0;
    for (size_t k = 0; k < channel.size(); ++k)
    {
        Require(k < estimate.size() && estimate[k].rows() <= channel[k].rows() &&
                    estimate[k].cols() == channel[k].cols(),
                "the FeedbackDecoder must return for each sub-band a matrix of ",
                channel[k].rows(),
                " x ",
                channel[k].cols());
        for (Index row = 0; row < estimate[k].rows(); ++row, ++rowCount)
        {
            const double channelPower = channel[k].row(row).squaredNorm();
            const double estimatePower = estimate[k].row(row).squaredNorm();
            const double squaredInnerProduct =
                std::norm(estimate[k].row(row).dot(channel[k].row(row)));
            sgcsSum +=
                squaredInnerProduct > 0 ? squaredInnerProduct / (channelPower * estimatePower) : 0;
            errorSum += channelPower + scale * scale * estimatePower -
                        2 * std::abs(scale) * std::sqrt(squaredInnerProduct);
            powerSum += channelPower;
        }
    }
    // For an exact estimate, rounding leaves an error of about 1e-16 of either sign.
    return {sgcsSum / std::max(rowCount, 1.0),
            powerSum > 0 ? std::max(errorSum / powerSum, 1e-15) : 1};
}

SubbandChannels
ReduceToDominantBeams(SubbandChannels channels)
{
    for (ComplexMatrix& channel : channels)
    {
        if (channel.rows() > 1)
        {
            const Eigenmodes modes = ComputeEigenmodes(ComputeAdjointProduct(channel, channel));
            channel = std::sqrt(modes.values[0]) * modes.vectors.col(0).adjoint();
        }
    }
    return channels;
}

} // namespace ns3::fddmimo
