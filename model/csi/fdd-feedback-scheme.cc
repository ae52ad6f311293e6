// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-feedback-scheme.h"

#include "ns3/fdd-doppler.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-rvq-distribution.h"
#include "ns3/fdd-units.h"

#include <algorithm>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(FeedbackScheme);

namespace
{
constexpr double MIN_GAIN_DB = -14;
constexpr double GAIN_STEP_DB = 1.5;
} // namespace

TypeId
FeedbackScheme::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::FeedbackScheme").SetParent<Object>().SetGroupName("FddMimo");
    return tid;
}

bool
FeedbackScheme::ServesSubbands() const
{
    return false;
}

bool
FeedbackScheme::ServesPrgs() const
{
    return false;
}

bool
FeedbackScheme::ServesLayers() const
{
    return false;
}

uint32_t
FeedbackScheme::GetMaxRank(const FeedbackContext& /*context*/)
{
    return MAX_RANK;
}

bool
FeedbackScheme::HasMemory() const
{
    return false;
}

bool
FeedbackScheme::ScalesReports() const
{
    return false;
}

bool
FeedbackScheme::IsInstantaneous() const
{
    return false;
}

bool
FeedbackScheme::Follows() const
{
    return false;
}

bool
FeedbackScheme::IsQuickToRenew() const
{
    return Follows() || !SendsReports();
}

bool
FeedbackScheme::SharesStatistics() const
{
    return true;
}

uint32_t
FeedbackScheme::GetDedicatedPortCount() const
{
    return 0;
}

std::vector<Time>
FeedbackScheme::GetPredictionHorizons(const FeedbackContext& /*context*/) const
{
    return {};
}

double
FeedbackScheme::GetExpectedError(const FeedbackContext& context, double doppler) const
{
    const double bitCount = GetNominalBits();
    const auto ages = GetReportAges(context);
    double meanSquaredCorrelation = 0;
    for (const Time& age : ages)
    {
        meanSquaredCorrelation +=
            std::pow(ComputeExpectedCorrelation(doppler * age.GetSeconds()), 2) / ages.size();
    }
    return bitCount > 0 ? 1 - meanSquaredCorrelation * (1 - ComputeTypicalError(context, bitCount))
                        : 1;
}

void
FeedbackEncoder::Follow(const FeedbackContext& /*context*/, const ComplexMatrix& /*portTransform*/)
{
    ThrowInvalidSetting(
        "a FeedbackScheme whose Follows() returns true must override FeedbackEncoder::Follow()");
}

void
FeedbackDecoder::Follow(const FeedbackContext& /*context*/, const ComplexMatrix& /*portTransform*/)
{
    ThrowInvalidSetting(
        "a FeedbackScheme whose Follows() returns true must override FeedbackDecoder::Follow()");
}

void
FeedbackDecoder::Miss(const ReportStamp& /*stamp*/)
{
}

uint8_t
QuantiseGain(double gain)
{
    const double level = std::round((ToDb(gain) - MIN_GAIN_DB) / GAIN_STEP_DB);
    return static_cast<uint8_t>(std::clamp(level, 0.0, (1 << QUALITY_BITS) - 1.0));
}

double
ComputeTypicalGain(const ComplexMatrix& factor, uint32_t receiveAntennaCount, uint32_t bitCount)
{
    const RealVector variances = factor.colwise().squaredNorm();
    return variances.sum() * (1 - ComputeMeanRvqError(variances.size(), bitCount)) +
           (receiveAntennaCount - 1) * variances.maxCoeff();
}

double
ComputeTypicalError(const FeedbackContext& context, double bitCount)
{
    const PortStatistics& statistics = *context.statistics;
    const double quantisationError =
        bitCount == UNLIMITED_BITS
            ? 0
            : ComputeMeanRvqError(statistics.GetModes().values.size(), bitCount);
    return 1 - (1 - quantisationError) * (1 - statistics.GetEstimationError(context.noiseVariance));
}

std::array<Time, 4>
GetReportAges(const FeedbackContext& context)
{
    const Time step = context.period / 4;
    return {context.delay,
            context.delay + step,
            context.delay + 2 * step,
            context.delay + 3 * step};
}

double
DequantiseGain(uint8_t quality)
{
    return FromDb(MIN_GAIN_DB + GAIN_STEP_DB * quality);
}

} // namespace ns3::fddmimo
