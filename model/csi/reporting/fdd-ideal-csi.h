// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_IDEAL_CSI_H
#define FDD_IDEAL_CSI_H

#include "ns3/fdd-channel-oracle.h"
#include "ns3/fdd-feedback-scheme.h"
#include "ns3/fdd-statistics-estimator.h"

#include <concepts>
#include <optional>

namespace ns3::fddmimo
{

/// Gives the true channel to the ideal baselines, and to no other component.
class IdealCsi
{
  public:
    /// @return Access to `link` if `component`, a FeedbackScheme or a StatisticsEstimator, is
    /// ideal.
    template <typename Component>
        requires std::same_as<Component, FeedbackScheme> ||
                 std::same_as<Component, StatisticsEstimator>
    static std::optional<ChannelOracle> GetOracle(const Component& component,
                                                  const LinkBudget& link)
    {
        return component.IsIdeal() ? std::optional(ChannelOracle(link)) : std::nullopt;
    }
};

} // namespace ns3::fddmimo

#endif // FDD_IDEAL_CSI_H
