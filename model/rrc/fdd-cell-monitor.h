// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CELL_MONITOR_H
#define FDD_CELL_MONITOR_H

#include "fdd-handover-algorithm.h"
#include "fdd-handover-settings.h"

#include "ns3/fdd-phy.h"

#include <deque>

namespace ns3::fddmimo
{

/**
 * The measurements of one user or relay: RSRPs after the layer-3 filter, and radio link monitoring
 * on the unfiltered samples.
 */
class CellMonitor
{
  public:
    /// Measure `cells` at the radio `phy`. All of these radios must outlive this object.
    CellMonitor(Phy& phy,
                std::span<const Phy* const> cells,
                Ptr<const HandoverSettings> settings,
                Ptr<HandoverAlgorithm> algorithm);

    /**
     * Sample the RSRP of each cell and relay. With `isInitialSearch`, the sample models the cell
     * search before attachment: it has no error and resets the filter.
     */
    void MeasureRsrps(bool isInitialSearch);

    /// @return The filtered RSRP of a cell's or a relay's `radio`, in W.
    double GetPower(RadioId radio) const;

    /// @return The sum of the filtered RSRPs of all radios except `excludedRadios`, in W.
    double GetOtherPower(std::span<const RadioId> excludedRadios) const;

    /// @return The index of the cell with the highest filtered RSRP.
    uint32_t FindStrongestCell() const;

    /**
     * Run radio link monitoring on `servingCell`; call it in every slot.
     * @return Whether T310 has expired while another cell is stronger.
     */
    bool DetectLinkFailure(uint32_t servingCell);

    /// @return Whether a handover command is lost: T310 is running, and another cell is stronger.
    bool IsHandoverCommandLost(uint32_t servingCell) const;

    /// Select a cell after a failure, and restart the layer-3 filter from the latest sample.
    /// @return The cell with the highest mean RSRP over the in-sync window.
    uint32_t SelectRecoveryCell();

    /// @return The target cell that the HandoverAlgorithm selects from the latest sample, if any.
    std::optional<uint32_t> DecideHandover(uint32_t servingCell);

    /// Stop all timers, after a change of cell or relay.
    void ResetTimers();

  private:
    /// One unfiltered measurement.
    struct Sample
    {
        Time time;                  ///< Time of the measurement
        std::vector<double> powers; ///< RSRP in W, by cell
        double totalPower;          ///< Sum of `powers`, W
    };

    /**
     * Measure into `m_sample` with an error of standard deviation `errorDb`, and append the sample
     * to `m_window`.
     */
    void TakeSample(double errorDb);

    /// Set `m_rsrpDbm` from `m_powers`.
    void UpdateCellRsrps();

    /// @return The mean linear SINR of a cell's broadcast beam over the last `duration`.
    double ComputeMeanSinr(uint32_t cell, Time duration) const;

    /// @return The cell with the highest mean RSRP over the in-sync window.
    uint32_t FindStrongestUnfiltered() const;

    Phy& m_phy;                             ///< Radio that measures
    std::span<const Phy* const> m_cells;    ///< Radios of the cells
    Ptr<const HandoverSettings> m_settings; ///< Settings of the filter and the timers
    Ptr<HandoverAlgorithm> m_algorithm;     ///< Handover algorithm of this user or relay
    std::vector<double> m_sample;           ///< The latest sample, in W and by RadioId
    std::deque<Sample> m_window;            ///< The samples of the out-of-sync window, oldest first
    std::vector<double> m_powers;           ///< Filtered RSRP in W, indexed by RadioId
    std::vector<double> m_rsrpDbm;          ///< Filtered RSRP in dBm, indexed by cell
    std::optional<Time> m_outOfSyncSince;   ///< Start time of T310, while it is running
};

} // namespace ns3::fddmimo

#endif // FDD_CELL_MONITOR_H
