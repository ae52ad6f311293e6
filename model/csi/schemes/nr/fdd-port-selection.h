// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PORT_SELECTION_H
#define FDD_PORT_SELECTION_H

#include "ns3/fdd-port-feedback.h"

namespace ns3::fddmimo
{

/**
 * NR Release 17 further enhanced Type II port selection.
 *
 * Each user has dedicated CSI-RS ports. The base station beamforms each port on one of the user's
 * strongest pairs of an angular eigenmode and a delay eigenmode, identically for both
 * polarisations. The user reports its wideband layers over those ports, and needs no information
 * about their beams.
 */
class PortSelectionFeedback : public PortFeedback
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    uint32_t GetDedicatedPortCount() const override;

  private:
    /// @return The codec over the beamformed ports.
    std::shared_ptr<const PortCodec> CreateCodec(const ArrayLayout& ports,
                                                 uint32_t subbandCount) const override;

    /// @return The codec of CreateCodec(), combined with the port beams of the link.
    std::shared_ptr<const PortCodec> GetLinkCodec(const FeedbackContext& context) override;

    uint32_t m_dedicatedPortCount{0}; ///< Attribute Ports
    uint32_t m_combination{0};        ///< Attribute Combination
    uint32_t m_targetBitCount{0};     ///< Attribute Bits
};

} // namespace ns3::fddmimo

#endif // FDD_PORT_SELECTION_H
