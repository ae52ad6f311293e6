// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_GATEWAY_NET_DEVICE_H
#define FDD_GATEWAY_NET_DEVICE_H

#include "fdd-base-station-net-device.h"

namespace ns3::fddmimo
{

/**
 * The mobility anchor of a network of cells, like the central unit of an NR base station.
 *
 * The gateway has no radio. It is the only peer of every user and keeps each user's queue across
 * handovers, so the network is one subnet and IP routes never change. Its links to the cells have
 * no delay. Its traces aggregate all cells, and its components are those of the first cell.
 */
class GatewayNetDevice : public ServingNetDevice
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /**
     * Set the cells and the factory of each user's HandoverAlgorithm, before the simulation starts.
     */
    void SetCells(std::vector<Ptr<BaseStationNetDevice>> cells,
                  const ObjectFactory& algorithmFactory);

    /// Signature of the trace Handover
    using HandoverCallback = void (*)(const HandoverRecord&);

  private:
    void DoInitialize() override;
    void DoDispose() override;

    std::vector<Ptr<BaseStationNetDevice>> m_cells;        ///< Attribute Cells
    ObjectFactory m_algorithmFactory;                      ///< Factory of the handover algorithms
    TracedCallback<const HandoverRecord&> m_handoverTrace; ///< Trace Handover
};

} // namespace ns3::fddmimo

#endif // FDD_GATEWAY_NET_DEVICE_H
