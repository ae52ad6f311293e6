// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-design-update.h"

#include <algorithm>
#include <set>

namespace ns3::fddmimo
{

namespace
{

/// @return The mean power of each group's beams in a user's channel.
std::vector<RealVector>
ComputeGroupBeamPowers(const CellDesign& design, const ComplexMatrix& covariance)
{
    std::vector<RealVector> powers;
    for (const ComplexMatrix& precoder : design.precoders)
    {
        powers.push_back(ComputeBeamPowers(precoder, covariance));
    }
    return powers;
}

/// @return The group whose beams have the largest total of `powers` at a new user.
uint32_t
FindStrongestGroup(const std::vector<RealVector>& powers)
{
    return std::ranges::max_element(powers,
                                    {},
                                    [](const RealVector& beamPowers) { return beamPowers.sum(); }) -
           powers.begin();
}

/// @return The fraction of the power of the covariance `factor` outside the span of `modes`.
double
ComputeResidualFraction(const ComplexMatrix& modes, const ComplexMatrix& factor)
{
    return 1 - ComputeBeamPowers(modes, factor).sum() / (factor.squaredNorm() + 1e-300);
}

/**
 * @return Whether the eigenvalues of `modes` match their powers in the covariance `factor`, within
 *     the relative `tolerance`.
 */
bool
AreVariancesValid(const Eigenmodes& modes, const ComplexMatrix& factor, double tolerance)
{
    return (ComputeBeamPowers(modes.vectors, factor) - modes.values).lpNorm<1>() <=
           tolerance * modes.values.sum();
}

bool
AreModesValid(const CellDesign& design,
              const CellDesign::UserEntry& entry,
              const UserStatistics& user,
              bool useTightTolerance)
{
    const double tolerance = useTightTolerance ? 0.4 : 0.8;
    if (user.delayModes && entry.delayModes && user.delayModes != entry.delayModes &&
        !AreVariancesValid(*entry.delayModes, user.delayModes->ComputeFactor(), tolerance))
    {
        return false;
    }
    if (user.covariance == entry.covariance || entry.portStatistics->IsUncorrelated())
    {
        return true;
    }
    const Eigenmodes& modes = entry.portStatistics->GetModes();
    const ComplexMatrix projectedFactor =
        ComputeAdjointProduct(design.precoders[entry.groupIndex], *user.covariance);
    const double previousResidual = ComputeResidualFraction(
        modes.vectors,
        ComputeAdjointProduct(design.precoders[entry.groupIndex], *entry.covariance));
    return ComputeResidualFraction(modes.vectors, projectedFactor) <=
               (useTightTolerance ? 2 * previousResidual + 0.001 : previousResidual + 0.1) &&
           AreVariancesValid(modes, projectedFactor, tolerance);
}

} // namespace

DesignSteps
ValidateBeams(const CellDesign& design,
              std::span<const UserStatistics> users,
              bool useTightTolerance,
              bool& isValid)
{
    isValid = false;
    double entryCount = 0;
    CellDesign::UserEntry meanEntry{.covariance = nullptr,
                                    .portStatistics = nullptr,
                                    .leakage = {},
                                    .capturedFraction = 0};
    for (const CellDesign::UserEntry& user : design.users)
    {
        if (user.portStatistics)
        {
            meanEntry.capturedFraction +=
                (user.capturedFraction - meanEntry.capturedFraction) / ++entryCount;
            meanEntry.leakageRatio += (user.leakageRatio - meanEntry.leakageRatio) / entryCount;
        }
    }
    if (entryCount == 0)
    {
        co_return;
    }

    // With five streams in each other group, a leakage increase of 0.001 is 23 dB below a user's
    // signal.
    const double maxLeakageIncrease = useTightTolerance ? 0.001 : 0.01;
    std::vector<double> memberCounts(design.precoders.size());
    double meanLeakageIncrease = 0;
    for (size_t k = 0; k < users.size(); ++k)
    {
        const CovarianceFactor& covariance = users[k].covariance;
        const CellDesign::UserEntry& referenceEntry =
            design.users[k].portStatistics ? design.users[k] : meanEntry;
        if (covariance && users[k].hasHighBitErrorRate != referenceEntry.hasHighBitErrorRate)
        {
            co_return;
        }
        if (!covariance || covariance == referenceEntry.covariance || design.layout)
        {
            memberCounts[referenceEntry.groupIndex] += covariance ? 1 : 0;
            continue;
        }
        co_yield USER_STEP_WORK;
        const std::vector<RealVector> powers = ComputeGroupBeamPowers(design, *covariance);
        const uint32_t group =
            referenceEntry.portStatistics ? referenceEntry.groupIndex : FindStrongestGroup(powers);
        const double capturedPower = powers[group].sum() + 1e-300;
        double leakageIncrease = -referenceEntry.leakageRatio;
        for (size_t c = 0; c < powers.size(); ++c)
        {
            leakageIncrease += c == group ? 0 : powers[c].mean() / capturedPower;
        }
        if (capturedPower < 0.75 * referenceEntry.capturedFraction * covariance->squaredNorm() ||
            leakageIncrease > 4 * maxLeakageIncrease + referenceEntry.leakageRatio)
        {
            co_return;
        }
        meanLeakageIncrease += leakageIncrease / entryCount;
        ++memberCounts[group];
    }
    // The dimensions depend on each group's user count, which must therefore stay within 30%.
    isValid = meanLeakageIncrease <= maxLeakageIncrease + meanEntry.leakageRatio / 2 &&
              std::ranges::equal(memberCounts,
                                 design.statistics.groups,
                                 [&](double memberCount, const UserGroup& group) {
                                     return design.layout || std::abs(memberCount - group.users) <=
                                                                 0.3 * group.users;
                                 });
}

DesignSteps
UpdateUserEntries(CellDesign& design,
                  std::span<const UserStatistics> users,
                  bool useTightTolerance,
                  bool supportsContextUpdate,
                  bool& hasChanged)
{
    std::set<uint32_t> changedGroups;
    for (size_t k = 0; k < users.size(); ++k)
    {
        CellDesign::UserEntry& entry = design.users[k];
        co_yield users[k].covariance == entry.covariance ? 0 : USER_STEP_WORK;
        if (!users[k].covariance ||
            (entry.portStatistics && AreModesValid(design, entry, users[k], useTightTolerance)))
        {
            continue;
        }
        const CellDesign::UserEntry previousEntry = entry;
        const auto sameCovarianceIt = std::ranges::find(design.users,
                                                        users[k].covariance,
                                                        &CellDesign::UserEntry::covariance);
        if (previousEntry.portStatistics && previousEntry.portStatistics->IsUncorrelated())
        {
            entry.delayModes = users[k].delayModes;
        }
        else if (previousEntry.portStatistics)
        {
            // Preserve the reference values from the time when the beams were computed.
            entry = design.MakeUserEntry(users[k], previousEntry.groupIndex, supportsContextUpdate);
            entry.hasHighBitErrorRate = previousEntry.hasHighBitErrorRate;
            entry.capturedFraction = previousEntry.capturedFraction;
            entry.leakageRatio = previousEntry.leakageRatio;
        }
        else
        {
            entry =
                sameCovarianceIt != design.users.end()
                    ? *sameCovarianceIt
                    : design.MakeUserEntry(
                          users[k],
                          FindStrongestGroup(ComputeGroupBeamPowers(design, *users[k].covariance)),
                          supportsContextUpdate);
            entry.delayModes = users[k].delayModes;
        }
        changedGroups.insert(entry.groupIndex);
    }
    for (const uint32_t group : changedGroups)
    {
        design.IndexGroupUsers(group);
    }
    hasChanged = !changedGroups.empty();
}

} // namespace ns3::fddmimo
