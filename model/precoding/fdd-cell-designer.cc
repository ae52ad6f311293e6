// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-designer.h"

#include "fdd-aperture.h"
#include "fdd-report-benefit.h"

#include "ns3/fdd-combining.h"
#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-signalling.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace ns3::fddmimo
{

namespace
{

using UserSpan = std::span<const UserStatistics>;

/**
 * @return Whether each member's covariance has a cosine similarity of at least 0.85 with their
 *     mean.
 */
bool
HaveSimilarCovariances(UserSpan users, const std::vector<uint32_t>& members)
{
    // A small sample is sufficient to detect a group of dissimilar users.
    constexpr size_t MAX_COMPARED_USERS = 24;
    std::vector<ComplexMatrix> factors;
    for (size_t k = 0; k < members.size(); k += 1 + members.size() / MAX_COMPARED_USERS)
    {
        factors.push_back(users[members[k]].covariance->normalized());
    }
    const RealMatrix overlaps = ComputeCovarianceOverlaps(factors);
    return (overlaps.rowwise().sum().array().square() >=
            0.85 * 0.85 * overlaps.sum() * overlaps.diagonal().array())
        .all();
}

/// Members of a group with the same covariance.
struct CovarianceClass
{
    CovarianceFactor covariance;
    std::vector<uint32_t> userIndices;
};

std::vector<CovarianceClass>
ClassifyByCovariance(UserSpan users, const std::vector<uint32_t>& members)
{
    std::vector<CovarianceClass> covarianceClasses;
    for (const uint32_t k : members)
    {
        auto covarianceClass =
            std::ranges::find(covarianceClasses, users[k].covariance, &CovarianceClass::covariance);
        if (covarianceClass == covarianceClasses.end())
        {
            covarianceClass = covarianceClasses.insert(covarianceClass, {users[k].covariance, {}});
        }
        covarianceClass->userIndices.push_back(k);
    }
    return covarianceClasses;
}

void
CheckPartition(const Partition& partition, size_t userCount)
{
    std::vector<uint32_t> userIndices;
    for (const auto& members : partition)
    {
        userIndices.insert(userIndices.end(), members.begin(), members.end());
    }
    std::ranges::sort(userIndices);
    Require(userIndices.size() == userCount && userIndices.back() + 1 == userCount &&
                std::ranges::adjacent_find(userIndices) == userIndices.end(),
            "the UserGrouper must assign each of the ",
            userCount,
            " users to exactly one group");
}

UserGroup
ComputeGroupStatistics(UserSpan users, const std::vector<uint32_t>& members)
{
    UserGroup group;
    group.users = members.size();
    const auto covarianceClasses = ClassifyByCovariance(users, members);
    if (covarianceClasses.size() == 1)
    {
        group.covariance =
            ComputeEigenmodesFromFactor(*covarianceClasses[0].covariance, EIGENVALUE_THRESHOLD);
    }
    else
    {
        const Index antennaCount = covarianceClasses[0].covariance->rows();
        ComplexMatrix meanCovariance = ComplexMatrix::Zero(antennaCount, antennaCount);
        for (const auto& covarianceClass : covarianceClasses)
        {
            meanCovariance +=
                ComputeOuterProduct(*covarianceClass.covariance) *
                (static_cast<double>(covarianceClass.userIndices.size()) / group.users);
        }
        group.covariance = ComputeEigenmodes(meanCovariance);
        group.covariance.TruncateModes(group.covariance.CountValuesAbove(EIGENVALUE_THRESHOLD));
    }

    std::set<uint32_t> labels;
    for (const uint32_t k : members)
    {
        if (users[k].label)
        {
            labels.insert(*users[k].label);
        }
    }
    group.gain = std::clamp(ComputeMedian(users, members, &UserStatistics::snr), 1e-10, 1e10);
    group.doppler = ComputeMedian(users, members, &UserStatistics::doppler);
    group.delayModes = users[members[members.size() / 2]].delayModes;
    group.labels.assign(labels.begin(), labels.end());
    return group;
}

/**
 * @return The group, other than `excludedGroup`, whose dominant eigenmodes capture the most power
 *     of `covariance`.
 */
size_t
FindMostOverlappingGroup(const CellStatistics& cell,
                         size_t excludedGroup,
                         const ComplexMatrix& covariance)
{
    std::vector<double> capturedPowers(cell.groups.size(), -1);
    for (size_t c = 0; c < capturedPowers.size(); ++c)
    {
        const Eigenmodes& modes = cell.groups[c].covariance;
        if (c != excludedGroup)
        {
            capturedPowers[c] =
                ComputeBeamPowers(modes.vectors.leftCols(EffectiveRank(modes)), covariance).sum();
        }
    }
    return std::ranges::max_element(capturedPowers) - capturedPowers.begin();
}

/**
 * Merge each group whose beams capture less than the fraction `threshold` of a member's power into
 * the group that overlaps that member most. @return Whether any group was merged.
 */
bool
MergeOverlappingGroups(UserSpan users,
                       const CellStatistics& cell,
                       double threshold,
                       Partition& partition)
{
    std::vector<size_t> mergeTargets(partition.size());
    std::ranges::iota(mergeTargets, 0);
    for (size_t g = 0; partition.size() > 1 && g < partition.size(); ++g)
    {
        for (const auto& covarianceClass : ClassifyByCovariance(users, partition[g]))
        {
            if (ComputeBeamPowers(cell.outerBeams[g].beams, *covarianceClass.covariance).sum() <
                threshold * covarianceClass.covariance->squaredNorm())
            {
                const auto [targetGroup, sourceGroup] = std::minmax(
                    {mergeTargets[g],
                     mergeTargets[FindMostOverlappingGroup(cell, g, *covarianceClass.covariance)]});
                std::ranges::replace(mergeTargets, sourceGroup, targetGroup);
                break;
            }
        }
    }
    Partition mergedPartition(partition.size());
    for (size_t g = 0; g < partition.size(); ++g)
    {
        mergedPartition[mergeTargets[g]].insert(mergedPartition[mergeTargets[g]].end(),
                                                partition[g].begin(),
                                                partition[g].end());
    }
    partition = std::move(mergedPartition);
    return std::erase(partition, std::vector<uint32_t>()) > 0;
}

/**
 * @return The minimum number of `beams` that give each covariance class 90% of the power that all
 *     beams would.
 */
uint32_t
CountRequiredBeams(const std::vector<CovarianceClass>& covarianceClasses,
                   const ComplexMatrix& beams)
{
    Index beamCount = 0;
    for (const auto& covarianceClass : covarianceClasses)
    {
        RealVector powers = ComputeBeamPowers(beams, *covarianceClass.covariance);
        std::partial_sum(powers.begin(), powers.end(), powers.begin());
        beamCount = std::max(beamCount, (powers.array() < 0.9 * powers.maxCoeff()).count() + 1);
    }
    return beamCount;
}

/**
 * @return The groups and their outer beams. Groups that null too much of each other's signal are
 *     merged.
 */
CellStatistics
ComputeCellStatistics(UserSpan users, const CellDesigner& designer, Partition& partition)
{
    CellStatistics cell;
    do
    {
        cell.groups.clear();
        for (const auto& members : partition)
        {
            UserGroup& group = cell.groups.emplace_back(ComputeGroupStatistics(users, members));
            group.requiredBeamCount = static_cast<uint32_t>(
                (designer.fixedLayerCount * members.size() + users.size() - 1) / users.size());
            group.fixedStreamCount = group.requiredBeamCount;
            for (const uint32_t member : members)
            {
                // Each layer needs a beam, up to the number of antennas per user of the cell. Every
                // selector provides one beam by default.
                const auto rank =
                    std::min<uint32_t>(users[member].maxRank,
                                       users[member].covariance->rows() / users.size());
                group.requiredBeamCount = std::max(group.requiredBeamCount, rank > 1 ? rank : 0);
            }
        }
        cell.outerBeams = designer.precoder.Design(cell.groups);
        Require(cell.outerBeams.size() == cell.groups.size(),
                "the OuterPrecoder returned beams for ",
                cell.outerBeams.size(),
                " of ",
                cell.groups.size(),
                " groups");
        Require(std::ranges::all_of(cell.outerBeams,
                                    [](const auto& outer) {
                                        return outer.beams.allFinite() &&
                                               outer.eigenvalues.allFinite();
                                    }),
                "the OuterPrecoder returned beams that are not finite");
    } while (MergeOverlappingGroups(users, cell, designer.grouper.GetMergeThreshold(), partition));
    return cell;
}

Partition
FormGroups(UserSpan users, UserGrouper& grouper)
{
    Partition partition = grouper.Group(users);
    CheckPartition(partition, users.size());
    std::erase(partition, std::vector<uint32_t>());
    return partition;
}

/// @return The work, as in DesignSteps, of a step that reads the covariance of each of `users`
/// once.
double
EstimateCellWork(UserSpan users)
{
    return static_cast<double>(users.size()) / 32;
}

/// @return Whether the feedback scheme and the selector allow a design to stop its reports.
bool
CanStopReports(const CellDesigner& designer, const CellDesign& design)
{
    return !design.layout && designer.selector.DependsOnDoppler() && designer.supportsContextUpdate;
}

/// Set `design` to that of connected users on one aperture. `partition` holds for the full array.
DesignSteps
DesignOnAperture(const CellDesigner& designer,
                 UserSpan users,
                 Partition partition,
                 const Aperture& aperture,
                 std::optional<ArrayLayout> layout,
                 uint64_t seed,
                 CellDesign& design)
{
    const auto& [antennaIndices, usesReports] = aperture;
    design = {};
    design.layout = layout;
    design.apertureSize = antennaIndices.size();
    std::vector<UserStatistics> apertureUsers(users.begin(), users.end());
    if (design.apertureSize < designer.arrayLayout.GetAntennaCount())
    {
        for (UserStatistics& user : apertureUsers)
        {
            user.covariance = std::make_shared<ComplexMatrix>(
                RestrictToAntennas(*user.covariance, antennaIndices));
            co_yield USER_STEP_WORK;
        }
        partition = FormGroups(apertureUsers, designer.grouper);
        co_yield EstimateCellWork(users);
    }

    CellStatistics& cell = design.statistics =
        ComputeCellStatistics(apertureUsers, designer, partition);
    co_yield EstimateCellWork(users);
    std::vector<bool> usesSharedStatistics;
    for (size_t g = 0; g < partition.size(); ++g)
    {
        usesSharedStatistics.push_back(!design.layout &&
                                       HaveSimilarCovariances(users, partition[g]));
        cell.groups[g].requiredBeamCount =
            std::max(cell.groups[g].requiredBeamCount,
                     usesSharedStatistics[g]
                         ? 0
                         : CountRequiredBeams(ClassifyByCovariance(apertureUsers, partition[g]),
                                              cell.outerBeams[g].beams));
    }

    co_yield EstimateCellWork(users);

    // The selector's SNR is 1 because each group's gain already includes its SNR.
    const Dimensions dimensions =
        design.layout ? Dimensions{design.layout->GetAntennaCount()}
                      : designer.selector.Select(
                            {.cell = cell,
                             .csi = usesReports ? designer.csiModel : CsiModel{0},
                             .snr = 1,
                             .seed = seed,
                             .predictError = usesReports ? designer.errorPredictor : nullptr});
    cell.ValidateDimensions(dimensions);
    for (size_t g = 0; g < partition.size(); ++g)
    {
        design.precoders.emplace_back(ComplexMatrix::Zero(designer.arrayLayout.GetAntennaCount(),
                                                          dimensions[g]))(antennaIndices,
                                                                          Eigen::indexing::all) =
            cell.outerBeams[g].beams.leftCols(dimensions[g]);
    }
    design.users.resize(users.size());
    for (uint32_t g = 0; g < partition.size(); ++g)
    {
        // Similar users share their mean covariance, which the group's beams diagonalise.
        const auto sharedStatistics = usesSharedStatistics[g]
                                          ? std::make_shared<PortStatistics>(RealVector(
                                                cell.outerBeams[g].eigenvalues.head(dimensions[g])))
                                          : nullptr;
        for (const CovarianceClass& covarianceClass : ClassifyByCovariance(users, partition[g]))
        {
            CellDesign::UserEntry entry =
                design.MakeUserEntry(users[covarianceClass.userIndices[0]],
                                     g,
                                     designer.supportsContextUpdate);
            entry.portStatistics = sharedStatistics ? sharedStatistics : entry.portStatistics;
            for (const uint32_t k : covarianceClass.userIndices)
            {
                design.users[k] = entry;
                design.users[k].delayModes = users[k].delayModes;
                design.users[k].hasHighBitErrorRate = users[k].hasHighBitErrorRate;
            }
            co_yield USER_STEP_WORK;
        }
        design.IndexGroupUsers(g);
        design.usesReports.push_back(usesReports &&
                                     (!CanStopReports(designer, design) ||
                                      AreReportsBeneficial(users, partition[g], design, designer)));
    }
    co_yield EstimateCellWork(users);
}

} // namespace

bool
CellDesigner::RevalidateDimensions(CellDesign& design, UserSpan allUsers, uint64_t seed) const
{
    const std::vector<double> dopplers = design.ComputeMedianDopplers(allUsers);
    for (size_t g = 0; g < dopplers.size(); ++g)
    {
        design.statistics.groups[g].doppler = dopplers[g];
    }
    return selector.Select({.cell = design.statistics,
                            .csi = csiModel,
                            .snr = 1,
                            .seed = seed,
                            .predictError = errorPredictor}) == design.GetDimensions();
}

bool
CellDesigner::AreReportsObsolete(const CellDesign& design, UserSpan allUsers) const
{
    return CanStopReports(*this, design) && std::ranges::contains(design.usesReports, true) &&
           std::ranges::none_of(design.GetPartition(), [&](const std::vector<uint32_t>& members) {
               return !members.empty() && AreReportsBeneficial(allUsers, members, design, *this);
           });
}

CellDesign
CellDesigner::ComputeDesign(UserSpan allUsers, uint64_t seed) const
{
    CellDesign design;
    RunAllSteps(ComputeDesignInSteps(allUsers, seed, design));
    return design;
}

DesignSteps
CellDesigner::ComputeDesignInSteps(UserSpan allUsers, uint64_t seed, CellDesign& design) const
{
    std::vector<UserStatistics> users;
    std::ranges::copy_if(allUsers, std::back_inserter(users), [](const UserStatistics& user) {
        return user.covariance != nullptr;
    });
    design = {};
    design.layout = precoder.ConfigureFixedPorts(arrayLayout);
    if (users.empty())
    {
        design.users.resize(allUsers.size());
        co_return;
    }
    std::vector<uint32_t> userIndices(users.size());
    std::ranges::iota(userIndices, 0);
    const Partition partition = design.layout ? Partition{userIndices} : FormGroups(users, grouper);
    co_yield EstimateCellWork(users);

    // A group of dissimilar users cannot drop its weakest beams, because they are the strongest
    // beams of some users. The aperture is reduced instead.
    const bool isAdaptive = CanStopReports(*this, design);
    const auto isHomogeneous = [&](const std::vector<uint32_t>& members) {
        return HaveSimilarCovariances(users, members);
    };
    Aperture aperture{SelectSubarrayAntennas(arrayLayout, 1), true};
    if (isAdaptive && !std::ranges::all_of(partition, isHomogeneous))
    {
        co_yield std::ranges::elements_of(SelectAperture(users, *this, aperture));
    }
    co_yield std::ranges::elements_of(
        DesignOnAperture(*this, users, partition, aperture, design.layout, seed, design));
    if (aperture.usesReports && !std::ranges::contains(design.usesReports, true))
    {
        // The aperture and the dimensions were chosen for reports, which no group will send.
        aperture = {SelectSubarrayAntennas(arrayLayout, 1), false};
        co_yield std::ranges::elements_of(
            DesignOnAperture(*this, users, partition, aperture, design.layout, seed, design));
    }
    for (size_t k = 0; k < allUsers.size(); ++k)
    {
        if (!allUsers[k].covariance)
        {
            design.users.emplace(design.users.begin() + static_cast<ptrdiff_t>(k));
        }
    }
}

} // namespace ns3::fddmimo
