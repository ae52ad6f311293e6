// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_BEAMFORMING_NET_DEVICE_H
#define FDD_BEAMFORMING_NET_DEVICE_H

#include "fdd-serving-net-device.h"

namespace ns3::fddmimo
{

class BaseStationMac;
class Beamformer;
class CsiCollector;

/// A serving device with an antenna array: a base station, or an endpoint of a relay link.
class BeamformingNetDevice : public ServingNetDevice, public RadioOwner
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();
    BeamformingNetDevice();
    ~BeamformingNetDevice() override;

  protected:
    /// @return `type` with the attributes RefreshPeriod and CsiSampling added.
    static TypeId AddCsiAttributes(TypeId type);

    /// Start the medium and the components. @return False if another MPI rank runs the node.
    bool StartComponents();

    /**
     * Start the radio, with queues sized for `maxRank` layers and `seed` for its noise.
     * @return The PHY of the radio.
     */
    Phy& StartRadio(uint32_t maxRank, uint64_t seed);

    /**
     * Create the MAC of `phy`, with a beamformer from `makeBeamformer` and `seed` for its CSI
     * trackers.
     * @return The layers of the array, which this device owns.
     */
    CellStack StartMac(
        Phy& phy,
        const std::function<std::unique_ptr<Beamformer>(CsiCollector&)>& makeBeamformer,
        uint64_t seed);

    void RunPhase(SlotPhase phase, uint64_t slot) override;
    void DoDispose() override;

  private:
    Time m_refreshPeriod;                  ///< Attribute RefreshPeriod
    uint32_t m_csiSamplingInterval{0};     ///< Attribute CsiSampling
    std::unique_ptr<BaseStationMac> m_mac; ///< MAC created by StartMac()
};

} // namespace ns3::fddmimo

#endif // FDD_BEAMFORMING_NET_DEVICE_H
