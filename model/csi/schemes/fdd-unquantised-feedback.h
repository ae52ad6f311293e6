// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_UNQUANTISED_FEEDBACK_H
#define FDD_UNQUANTISED_FEEDBACK_H

#include "fdd-limit-feedback.h"

namespace ns3::fddmimo
{

/**
 * Upper bound for codebook feedback: the dominant eigenvector of E[H^H H | pilots], as 32-bit
 * floats.
 */
class UnquantisedFeedback : public FeedbackScheme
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

    /**
     * @return 256, which is effectively unlimited but, unlike UNLIMITED_BITS, retains the pilot
     *     noise.
     */
    double GetNominalBits() const override;
};

} // namespace ns3::fddmimo

#endif // FDD_UNQUANTISED_FEEDBACK_H
