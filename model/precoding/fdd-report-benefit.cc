// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-report-benefit.h"

#include "ns3/fdd-combining.h"
#include "ns3/fdd-mcs.h"
#include "ns3/fdd-signalling.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

/**
 * Estimate how much a user's rate rises if it is served on its reports, not on a statistical beam.
 *
 * @param user Statistics of the user.
 * @param variances Variances of its eigenmodes over the ports, in descending order.
 * @param error Error variance of its estimates, as a fraction of the channel power.
 * @return The relative gain in rate, at least 0.
 */
double
EstimateReportGain(const UserStatistics& user, const RealVector& variances, double error)
{
    // At 4 bits per resource element, the rate rises by 30% per neper of SINR.
    constexpr double GAIN_PER_NEPER = 0.3;
    constexpr double MIN_ERROR = 0.01;
    // Statistical beams are narrower than beams on estimates, and leak less to other users.
    constexpr double LEAKAGE_RATIO = 1.5;
    const double estimatedFraction = std::clamp(1 - error, 0.0, 1 - MIN_ERROR);
    const double reportedPower = ComputeTenthPercentilePower(
        estimatedFraction * variances.sum(),
        (1 - estimatedFraction) * variances.squaredNorm() / variances.sum());

    // With frequency or antenna diversity, a codeword gets about half of a beam's mean power.
    const double statisticalPower = user.delayModes || user.maxRank > 1
                                        ? variances[0] / 2
                                        : ComputeTenthPercentilePower(0, variances[0]);

    // Each further antenna rejects interference without reports.
    const double residualInterference = 1 - std::pow(estimatedFraction, user.maxRank);
    return GAIN_PER_NEPER * std::log(std::max(reportedPower / statisticalPower /
                                                  residualInterference / LEAKAGE_RATIO,
                                              1.0));
}

} // namespace

bool
AreReportsBeneficial(std::span<const UserStatistics> users,
                     std::vector<uint32_t> members,
                     const CellDesign& design,
                     const CellDesigner& designer)
{
    constexpr size_t MAX_SAMPLED_USERS = 6;
    std::ranges::sort(members, {}, [&](uint32_t userIndex) {
        return std::tuple(users[userIndex].hasHighBitErrorRate,
                          users[userIndex].doppler,
                          userIndex);
    });
    const uint32_t groupIndex = design.users[members[0]].groupIndex;
    const double portCount = static_cast<double>(design.precoders[groupIndex].cols());
    const double signallingOverhead = designer.signallingBudget ? MEAN_SIGNALLING_FRACTION : 0;

    // A group's CSI-RS is overhead for all users of the cell. Users with the lowest Doppler shift
    // have the largest gain, so they are evaluated first.
    double netCost =
        std::min(designer.overheadPerPort * portCount * static_cast<double>(users.size()) +
                     signallingOverhead * static_cast<double>(members.size()),
                 0.5 * static_cast<double>(members.size()));
    const size_t stride = 1 + (members.size() - 1) / MAX_SAMPLED_USERS;
    for (size_t firstMember = 0; firstMember < members.size() && netCost >= 0;
         firstMember += stride)
    {
        const size_t memberCount = std::min(stride, members.size() - firstMember);
        const uint32_t userIndex = members[firstMember + memberCount / 2];
        UserGroup singleUserGroup = design.statistics.groups[groupIndex];
        singleUserGroup.doppler = users[userIndex].doppler;
        const UserStatistics& user = users[userIndex];
        const RealVector& variances = design.users[userIndex].portStatistics->GetModes().values;

        const double gain = EstimateReportGain(
            user,
            variances,
            user.AdjustPredictedError(designer.errorPredictor(singleUserGroup, variances)));

        // The gain is limited by the highest MCS on every layer. On a frequency-selective channel,
        // the effective power of a codeword is about half of a statistical beam's mean power.
        const double statisticalPower =
            user.delayModes ? variances[0] / 2 : ComputeTenthPercentilePower(0, variances[0]);
        const double statisticalEfficiency =
            GetCodedEfficiency(statisticalPower * user.snr / (1 + user.interferenceToNoise));
        const double maxGain = static_cast<double>(users.size() * user.maxRank) *
                                   std::max(MAX_SPECTRAL_EFFICIENCY / statisticalEfficiency, 1.0) -
                               1;
        netCost -= static_cast<double>(memberCount) * std::min(gain, maxGain);
    }

    return netCost < 0;
}

} // namespace ns3::fddmimo
