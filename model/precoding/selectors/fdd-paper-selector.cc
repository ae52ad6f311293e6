// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-paper-selector.h"

#include "ns3/fdd-attributes.h"
#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-units.h"
#include "ns3/string.h"

#include <boost/math/tools/minima.hpp>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(PaperNeuralSelector);

namespace
{

/// @return Whether `covariance` matches eq. 3 at `centreDeg`, for a spread within `spreadsDeg`.
bool
IsOneRing(const Eigenmodes& covariance, double centreDeg, const std::vector<double>& spreadsDeg)
{
    const auto computeFirstColumn = [](const ComplexMatrix& factor) {
        return ComputeProduct(factor, factor.row(0).adjoint());
    };
    const ComplexMatrix actualColumn = computeFirstColumn(covariance.ComputeFactor());
    const auto computeDistance = [&](uint32_t antennaCount, double spreadDeg) {
        return (computeFirstColumn(ComputeOneRingFactor({antennaCount},
                                                        {Radians(centreDeg), Radians(spreadDeg)})) -
                actualColumn.topRows(antennaCount))
            .squaredNorm();
    };
    // The first two antennas determine the spread; all antennas must then match it.
    const auto computeTwoAntennaDistance = [&](double spreadDeg) {
        return computeDistance(2, spreadDeg);
    };
    const double spreadDeg = boost::math::tools::brent_find_minima(computeTwoAntennaDistance,
                                                                   spreadsDeg[0],
                                                                   spreadsDeg[1],
                                                                   26)
                                 .first;
    return computeDistance(PaperCell::ANTENNAS, spreadDeg) < 1e-8;
}

} // namespace

std::vector<PinnedGroup>
PaperCell::DrawGroups(Random& random)
{
    std::vector<PinnedGroup> groups;
    for (const double centreDeg : CENTRES)
    {
        // A data set stores each spread as a float, so the drawn value is rounded to float.
        groups.push_back({centreDeg,
                          static_cast<float>(std::lerp(SPREADS[0], SPREADS[1], random.Uniform())),
                          USERS});
    }
    return groups;
}

FloatVector
PaperCell::ComputeInput(const CellStatistics& cell, double bits, double snr)
{
    FloatVector input = FloatVector::Zero(INPUT_COUNT);
    input[0] = static_cast<float>(bits);
    input[1] = static_cast<float>(ToDb(snr / (GROUPS * USERS)));
    for (uint32_t g = 0; g < GROUPS; ++g)
    {
        const UserGroup& group = cell.groups[g];
        const Index rank = EffectiveRank(group.covariance);
        input[2 + g * (ANTENNAS + 1)] = static_cast<float>(group.users);
        input.segment(3 + g * (ANTENNAS + 1), rank) =
            group.covariance.values.head(rank).cast<float>();
    }
    return input;
}

std::string
PaperNeuralSelector::GetNetworkName(uint32_t groupIndex)
{
    return Concatenate("group", groupIndex);
}

TypeId
PaperNeuralSelector::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::PaperNeuralSelector")
            .SetParent<DimensionSelector>()
            .SetGroupName("FddMimo")
            .AddConstructor<PaperNeuralSelector>()
            .AddAttribute("Weights",
                          "Path of the weight file. If empty, the built-in weights are used.",
                          StringValue(""),
                          Fixed(MakeStringAccessor(&PaperNeuralSelector::m_weightsPath)),
                          MakeStringChecker());
    return tid;
}

void
PaperNeuralSelector::CheckTrainingRange(const DimensionProblem& problem) const
{
    constexpr const char* ERROR_SUFFIX = "; the selector neural supports any cell";
    const CellStatistics& cell = problem.cell;
    const Index antennaCount = cell.groups[0].covariance.vectors.rows();
    m_file->RequireValid(antennaCount == PaperCell::ANTENNAS &&
                             cell.groups.size() == PaperCell::GROUPS,
                         "neural-paper is trained for 64 antennas and 3 groups, not ",
                         antennaCount,
                         " and ",
                         cell.groups.size(),
                         ERROR_SUFFIX);
    const auto requireInTrainedRange = [&](const char* key, double value) {
        const std::vector<double> range = m_file->GetMetadataNumbers(key, 2);
        m_file->RequireValid(value >= range[0] - 1e-6 && value <= range[1] + 1e-6,
                             "neural-paper is trained for ",
                             key,
                             " from ",
                             range[0],
                             " to ",
                             range[1],
                             ", not ",
                             value,
                             ERROR_SUFFIX);
    };
    requireInTrainedRange("bits", problem.csi.bits);
    requireInTrainedRange("snr_db", ToDb(problem.snr * cell.groups[0].gain));
    m_file->RequireValid(problem.csi.correlation == 1,
                         "neural-paper is trained for CSI without delay, not for a correlation of ",
                         problem.csi.correlation,
                         ERROR_SUFFIX);
    const std::vector<double> spreads = m_file->GetMetadataNumbers("spreads_deg", 2);
    for (uint32_t g = 0; g < PaperCell::GROUPS; ++g)
    {
        const UserGroup& group = cell.groups[g];
        m_file->RequireValid(group.users == PaperCell::USERS,
                             "neural-paper is trained for 5 users per group, but group ",
                             g,
                             " has ",
                             group.users,
                             ERROR_SUFFIX);
        m_file->RequireValid(std::abs(group.gain / cell.groups[0].gain - 1) < 1e-6,
                             "neural-paper is trained for groups of equal SNR, but that of group ",
                             g,
                             " differs",
                             ERROR_SUFFIX);
        m_file->RequireValid(
            IsOneRing(group.covariance, PaperCell::CENTRES[g], spreads),
            "neural-paper is trained for centres of -45, 0 and 45 degrees and spreads from ",
            spreads[0],
            " to ",
            spreads[1],
            " at half a wavelength, but group ",
            g,
            " differs",
            ERROR_SUFFIX);
    }
}

Dimensions
PaperNeuralSelector::Select(const DimensionProblem& problem)
{
    if (!m_file)
    {
        WeightFile file = WeightFile::Load(m_weightsPath, Concatenate(PURPOSE, ".safetensors"));
        file.RequireMetadata("purpose", PURPOSE);
        m_networks.clear();
        for (uint32_t g = 0; g < PaperCell::GROUPS; ++g)
        {
            m_networks.push_back(
                file.GetNetwork(GetNetworkName(g), PaperCell::INPUT_COUNT, PaperCell::ANTENNAS));
        }
        m_file = std::move(file);
    }
    CheckTrainingRange(problem);

    const FloatVector input = PaperCell::ComputeInput(problem.cell,
                                                      problem.csi.bits,
                                                      problem.snr * problem.cell.groups[0].gain);
    Dimensions dimensions;
    for (uint32_t g = 0; g < PaperCell::GROUPS; ++g)
    {
        const auto [minDimension, maxDimension] = problem.cell.GetRange(g);
        const FloatView outputs = m_inference.Run(m_networks[g], input);
        m_file->RequireValid(outputs.allFinite(), "the network of group ", g, " overflows");
        uint32_t bestIndex = 0;
        outputs.col(0)
            .segment(minDimension - 1, maxDimension - minDimension + 1)
            .maxCoeff(&bestIndex);
        dimensions.push_back(minDimension + bestIndex);
    }
    return dimensions;
}

} // namespace ns3::fddmimo
