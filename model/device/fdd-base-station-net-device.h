// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_BASE_STATION_NET_DEVICE_H
#define FDD_BASE_STATION_NET_DEVICE_H

#include "fdd-beamforming-net-device.h"

namespace ns3::fddmimo
{

/**
 * A massive-MIMO base station. It uses JSDM to serve either its own users or the users that a
 * gateway assigns to it.
 */
class BaseStationNetDevice : public BeamformingNetDevice
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /// Set the index of the cell among the sectors of a layout, for the statistics.
    void SetCell(uint32_t cellIndex)
    {
        m_cellIndex = cellIndex;
    }

    /**
     * Start as one of a gateway's cells.
     * @return The layers of the array.
     */
    CellStack StartCell(uint64_t seed);

    ServiceStatus GetServiceStatus(uint32_t peerIndex) const override;

    /// Signature of the trace Design
    using DesignCallback = void (*)(const std::vector<uint32_t>&);

  private:
    void DoInitialize() override;

    /**
     * Create the MAC and the beamformer of `phy`.
     * @return The layers of the array.
     */
    CellStack StartArray(Phy& phy, Random& seeds);

    uint32_t m_cellIndex{0}; ///< Index of the cell, in sector order
    TracedCallback<const std::vector<uint32_t>&> m_designTrace; ///< Trace Design
};

} // namespace ns3::fddmimo

#endif // FDD_BASE_STATION_NET_DEVICE_H
