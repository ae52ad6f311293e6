// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PREDICTIVE_FEEDBACK_H
#define FDD_PREDICTIVE_FEEDBACK_H

#include "ns3/fdd-feedback-scheme.h"

namespace ns3::fddmimo
{

/**
 * Reports the innovation relative to a prediction that both ends compute from earlier reports.
 *
 * The encoder projects its pilots on a ModeBasis, filters them, predicts the channel for the time
 * at which the report will be in use, and passes that channel to an InnovationCoder. With several
 * receive antennas, it passes the best beam instead. The quality field is part of the same code.
 * While the stamps have no Doppler shift, as in a Monte Carlo run without time, each report is
 * coded independently.
 */
class PredictiveFeedback : public FeedbackScheme
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    std::unique_ptr<FeedbackEncoder> CreateEncoder(const FeedbackContext& context) override;
    std::unique_ptr<FeedbackDecoder> CreateDecoder(const FeedbackContext& context) override;
    double GetNominalBits() const override;
    bool ServesSubbands() const override;
    bool ServesPrgs() const override;
    bool HasMemory() const override;
    bool ScalesReports() const override;
    bool Follows() const override;

    double GetExpectedError(const FeedbackContext& fullContext, double doppler) const override;

  private:
    uint32_t m_bitCount{0};  ///< Attribute Bits
    bool m_lookAhead{false}; ///< Attribute LookAhead
};

} // namespace ns3::fddmimo

#endif // FDD_PREDICTIVE_FEEDBACK_H
