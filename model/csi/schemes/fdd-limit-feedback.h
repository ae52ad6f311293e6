// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LIMIT_FEEDBACK_H
#define FDD_LIMIT_FEEDBACK_H

#include "ns3/fdd-feedback-scheme.h"

namespace ns3::fddmimo
{

/// Feedback of the exact channel as 32-bit floats, subject to the normal report delay.
class PerfectFeedback : public FeedbackScheme
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    bool IsQuickToRenew() const override
    {
        return true;
    }

    std::unique_ptr<FeedbackEncoder> CreateEncoder(const FeedbackContext& context) override;
    std::unique_ptr<FeedbackDecoder> CreateDecoder(const FeedbackContext& context) override;
    double GetNominalBits() const override;
    bool SharesStatistics() const override;
};

/// Upper bound: the true channel of the current slot, on all antennas and without overhead.
class GenieFeedback : public PerfectFeedback
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    bool IsInstantaneous() const override;
    bool ServesPrgs() const override;
};

/// Lower bound: no pilots and no reports, so that beams are computed from the covariance only.
class NoFeedback : public FeedbackScheme
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /// @return Null, because a scheme with 0 bits has no encoder.
    std::unique_ptr<FeedbackEncoder> CreateEncoder(const FeedbackContext& context) override;

    /// @return Null, because a scheme with 0 bits has no decoder.
    std::unique_ptr<FeedbackDecoder> CreateDecoder(const FeedbackContext& context) override;

    double GetNominalBits() const override;
};

} // namespace ns3::fddmimo

#endif // FDD_LIMIT_FEEDBACK_H
