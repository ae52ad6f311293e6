// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PREDICTED_TYPE_TWO_H
#define FDD_PREDICTED_TYPE_TWO_H

#include "ns3/fdd-port-feedback.h"

namespace ns3::fddmimo
{

/**
 * NR Release 18 Enhanced Type II feedback for predicted PMI. The user predicts its CSI-RS with a
 * PilotPredictor, for instants that evenly divide the interval in which the report is used.
 */
class PredictedTypeTwoFeedback : public PortFeedback
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    std::vector<Time> GetPredictionHorizons(const FeedbackContext& context) const override;

  private:
    std::shared_ptr<const PortCodec> CreateCodec(const ArrayLayout& ports,
                                                 uint32_t subbandCount) const override;

    uint32_t m_combination{0};    ///< Attribute Combination
    uint32_t m_targetBitCount{0}; ///< Attribute Bits
    uint32_t m_instantCount{0};   ///< Attribute Instants
};

} // namespace ns3::fddmimo

#endif // FDD_PREDICTED_TYPE_TWO_H
