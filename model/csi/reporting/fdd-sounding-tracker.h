// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SOUNDING_TRACKER_H
#define FDD_SOUNDING_TRACKER_H

#include "ns3/fdd-doppler.h"
#include "ns3/fdd-phy.h"
#include "ns3/fdd-receive-gains.h"
#include "ns3/fdd-selectivity.h"
#include "ns3/fdd-statistics-estimator.h"

namespace ns3::fddmimo
{

/// Estimates the long-term properties of one link's channel from its SRS.
class SoundingTracker
{
  public:
    /// `phy` and `link` must outlive this object.
    SoundingTracker(Phy& phy, PhyLink& link, Ptr<StatisticsEstimator> statistics);

    /// Receive the SRS of `slot`, unless it has already been received.
    void ReceiveSounding(uint64_t slot);

    /// @return The link's statistics. A link without any SRS is first sounded in `slot`.
    LinkStatistics GetStatistics(uint64_t slot);

    /// @return The maximum Doppler shift on the downlink band in Hz, once it is estimated.
    std::optional<double> GetDoppler() const
    {
        return m_doppler;
    }

    /// @return The frequency selectivity within a sub-band; see UserCsi::selectivity.
    double GetSelectivity() const
    {
        return m_selectivity;
    }

    /// @return The relative eigenmode gains of the receiver; see UserCsi::receiveGains.
    std::span<const double> GetReceiveGains() const
    {
        return m_receiveGainEstimator.GetGains();
    }

  private:
    Phy& m_phy;                            ///< PHY of the array
    PhyLink& m_link;                       ///< Link whose receiver sends the SRS
    Ptr<StatisticsEstimator> m_statistics; ///< Factory of `m_estimator`
    /// Statistics estimator, created at the first sounding
    std::unique_ptr<LinkEstimator> m_estimator;
    uint64_t m_lastSoundingSlot{0};      ///< Slot index of the latest sounding
    DopplerEstimator m_dopplerEstimator; ///< Doppler estimator on the uplink band
    /// Frequency selectivity estimator on the uplink band
    SelectivityEstimator m_selectivityEstimator;
    ReceiveGainEstimator m_receiveGainEstimator; ///< Estimator of the receive eigenmode gains
    std::optional<double> m_doppler;             ///< Result of GetDoppler()
    double m_selectivity{0};                     ///< Result of GetSelectivity()
};

} // namespace ns3::fddmimo

#endif // FDD_SOUNDING_TRACKER_H
