// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-design.h"

#include <algorithm>
#include <map>

namespace ns3::fddmimo
{

namespace
{

/// Eigenmodes below this fraction of a user's largest eigenvalue would waste feedback bits.
constexpr double MIN_REPORTED_MODE_FRACTION = 0.02;

} // namespace

double
ComputeMedian(std::span<const UserStatistics> users,
              const std::vector<uint32_t>& members,
              double UserStatistics::* field)
{
    std::vector<double> values;
    values.reserve(members.size());
    for (const uint32_t k : members)
    {
        values.push_back(users[k].*field);
    }
    std::ranges::sort(values);
    return values[values.size() / 2];
}

Partition
CellDesign::GetPartition() const
{
    Partition partition(precoders.size());
    for (uint32_t k = 0; k < users.size(); ++k)
    {
        if (users[k].portStatistics)
        {
            partition[users[k].groupIndex].push_back(k);
        }
    }
    return partition;
}

std::vector<double>
CellDesign::ComputeMedianDopplers(std::span<const UserStatistics> currentStatistics) const
{
    std::vector<double> dopplers;
    for (const auto& members : GetPartition())
    {
        dopplers.push_back(ComputeMedian(currentStatistics, members, &UserStatistics::doppler));
    }
    return dopplers;
}

void
DiscardWeakModes(Eigenmodes& modes, double totalPower, const UserStatistics& user)
{
    const auto portCount = static_cast<double>(modes.vectors.rows());
    double discardBudget = std::clamp(0.03 * portCount * (1 + user.interferenceToNoise) / user.snr,
                                      1e-3 * totalPower,
                                      0.02 * totalPower);
    Index modeCount = modes.values.size();
    for (; modeCount > user.maxRank && modes.values[modeCount - 1] < discardBudget; --modeCount)
    {
        discardBudget -= modes.values[modeCount - 1];
    }
    modes.TruncateModes(modeCount);
}

Dimensions
CellDesign::GetDimensions() const
{
    Dimensions dimensions;
    for (const auto& precoder : precoders)
    {
        dimensions.push_back(precoder.cols());
    }
    return dimensions;
}

CellDesign::UserEntry
CellDesign::MakeUserEntry(const UserStatistics& user,
                          uint32_t group,
                          bool supportsContextUpdate) const
{
    const ComplexMatrix projectedFactor = ComputeAdjointProduct(precoders[group], *user.covariance);
    const double power = projectedFactor.squaredNorm() + 1e-300;
    UserEntry entry{.groupIndex = group,
                    .covariance = user.covariance,
                    .portStatistics = nullptr,
                    .leakage = {},
                    .delayModes = user.delayModes,
                    .hasHighBitErrorRate = user.hasHighBitErrorRate,
                    .capturedFraction = power / user.covariance->squaredNorm()};
    for (size_t c = 0; c < precoders.size(); ++c)
    {
        entry.leakageRatio +=
            entry.leakage.emplace_back(
                c == group ? 0 : ComputeBeamPowers(precoders[c], *user.covariance).mean()) /
            power;
    }

    Eigenmodes modes = ComputeEigenmodesFromFactor(projectedFactor, 1e-6);
    if (supportsContextUpdate)
    {
        DiscardWeakModes(modes, power, user);
    }
    else
    {
        modes.TruncateModes(std::clamp<Index>(user.maxRank,
                                              modes.CountValuesAbove(MIN_REPORTED_MODE_FRACTION),
                                              modes.values.size()));
    }
    entry.portStatistics = std::make_shared<PortStatistics>(std::move(modes));
    return entry;
}

void
CellDesign::IndexGroupUsers(uint32_t group)
{
    std::map<const PortStatistics*, uint32_t> covarianceIndices;
    std::vector<ComplexMatrix> factors;
    uint32_t nextIndex = 0;
    for (UserEntry& user : users)
    {
        if (user.portStatistics && user.groupIndex == group)
        {
            const auto [indexIt, isNew] =
                covarianceIndices.try_emplace(user.portStatistics.get(), factors.size());
            if (isNew)
            {
                factors.push_back(user.portStatistics->GetModes().ComputeFactor());
            }
            user.covarianceIndex = indexIt->second;
            user.indexInGroup = nextIndex++;
        }
    }
    overlaps.resize(precoders.size());
    overlaps[group] = factors.empty() ? RealMatrix() : ComputeCovarianceOverlaps(factors);
    for (Index otherIndex = 0; otherIndex < overlaps[group].cols(); ++otherIndex)
    {
        overlaps[group].col(otherIndex) /= factors[otherIndex].squaredNorm();
    }
}

bool
CellDesign::AreDopplersUnchanged(std::span<const UserStatistics> currentStatistics) const
{
    constexpr double NEGLIGIBLE_HZ = 1;
    return std::ranges::equal(ComputeMedianDopplers(currentStatistics),
                              statistics.groups,
                              [&](double currentDoppler, const UserGroup& group) {
                                  const double previousDoppler = group.doppler;
                                  return std::max(currentDoppler, previousDoppler) <=
                                         1.3 * std::min(currentDoppler, previousDoppler) +
                                             NEGLIGIBLE_HZ;
                              });
}

} // namespace ns3::fddmimo
