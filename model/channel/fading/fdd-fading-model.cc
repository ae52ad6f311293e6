// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-fading-model.h"

#include "ns3/fdd-motion-snapshot.h"
#include "ns3/fdd-units.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(FadingModel);

FieldPosition
LinkSetup::GetFieldPosition(double dopplerHz, Time now) const
{
    const double wavelengthsPerMetre = frequencyHz / SPEED_OF_LIGHT;
    const Vector rxPosition = ReadPosition(*userEnd);
    const Vector txPosition = ReadPosition(*arrayEnd);
    return {rxPosition.x * wavelengthsPerMetre,
            rxPosition.y * wavelengthsPerMetre,
            rxPosition.z * wavelengthsPerMetre,
            txPosition.x * wavelengthsPerMetre,
            txPosition.y * wavelengthsPerMetre,
            txPosition.z * wavelengthsPerMetre,
            dopplerHz > 0 ? dopplerHz * now.GetSeconds() : 0};
}

std::vector<double>
LinkSetup::GetFrequencyOffsets(uint32_t subbandCount) const
{
    std::vector<double> offsets = offsetsHz;
    for (uint32_t k = 0; offsetsHz.empty() && k < subbandCount; ++k)
    {
        offsets.push_back(bandwidthHz * ((k + 0.5) / subbandCount - 0.5));
    }
    return offsets;
}

TypeId
FadingModel::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::FadingModel").SetParent<Object>().SetGroupName("FddMimo");
    return tid;
}

Ptr<PropagationLossModel>
FadingModel::Start(double frequencyHz, uint64_t /*seed*/)
{
    constexpr double REFERENCE_DISTANCE = 35; // In m; the loss is constant below this distance
    auto model = CreateObject<LogDistancePropagationLossModel>();
    model->SetPathLossExponent(3.76);
    model->SetReference(REFERENCE_DISTANCE,
                        128.1 + 37.6 * std::log10(REFERENCE_DISTANCE / 1000) +
                            20 * std::log10(frequencyHz / 2e9));
    return model;
}

ArrayLayout
FadingModel::GetLayout(uint32_t antennaCount) const
{
    return ArrayLayout{antennaCount}.SplitIntoPolarisations();
}

std::optional<uint32_t>
FadingModel::GetSubbands() const
{
    return std::nullopt;
}

bool
FadingModel::IsThreadSafe() const
{
    return false;
}

bool
FadingModel::IsSelective() const
{
    return false;
}

ArrayCalibration
FadingModel::GetCalibration(const AntennaArray& /*array*/) const
{
    return {};
}

CovarianceFactor
FadingLink::GetCovariance()
{
    return nullptr;
}

bool
FadingLink::EvaluatePacked(Time /*now*/, Eigen::MatrixXcf& /*channels*/)
{
    return false;
}

Time
FadingLink::GetNextChangeTime(Time now) const
{
    return now;
}

double
FadingModel::GetMeanGain(const LinkSetup& /*setup*/)
{
    return 1;
}

void
FadingModel::CheckDuration(Time /*end*/) const
{
}

} // namespace ns3::fddmimo
