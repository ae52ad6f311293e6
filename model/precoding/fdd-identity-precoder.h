// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_IDENTITY_PRECODER_H
#define FDD_IDENTITY_PRECODER_H

#include "fdd-outer-precoder.h"

namespace ns3::fddmimo
{

/**
 * Conventional multi-user MIMO: every user reports on the same antenna ports, independently of its
 * covariance.
 *
 * If there are more antennas than ports, each port drives an equal-sized block of adjacent
 * co-polarised antennas in phase. Among the layouts with the maximum port count, the one with the
 * most columns is selected. Ports are indexed as in TS 38.214: by polarisation, then column, then
 * row.
 */
class IdentityPrecoder : public OuterPrecoder
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    std::optional<ArrayLayout> ConfigureFixedPorts(const ArrayLayout& arrayLayout) override;
    std::vector<OuterBeams> Design(std::span<const UserGroup> groups) override;

  private:
    uint32_t m_maxPortCount{0}; ///< Attribute Ports: maximum number of antenna ports
    /// Port-to-antenna mapping (antennas x ports) from the latest ConfigureFixedPorts() call
    ComplexMatrix m_portMapping;
};

} // namespace ns3::fddmimo

#endif // FDD_IDENTITY_PRECODER_H
