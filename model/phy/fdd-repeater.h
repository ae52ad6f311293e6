// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_REPEATER_H
#define FDD_REPEATER_H

#include "fdd-band-occupancy.h"
#include "fdd-records.h"
#include "fdd-repeater-control.h"

#include "ns3/fdd-link-table.h"
#include "ns3/traced-callback.h"

#include <map>

namespace ns3::fddmimo
{

class Medium;

/**
 * A network-controlled repeater: y = sqrt(G) v (w^T x + n) on the entire band, in the same slot.
 *
 * The repeater is active on the downlink in slots in which its base station transmits to one of its
 * users, and on the uplink in slots in which one of its users transmits. G is the maximum that the
 * gain and output power limits allow. The fraction G / isolation of the output returns to the input
 * as an echo. The echo and the amplifier's distortion are modelled as input noise.
 */
class Repeater : public RepeaterControl
{
  public:
    /// The RelayStation attributes that limit the repeater, as linear ratios.
    struct Limits
    {
        double maxGain;   ///< Maximum power gain, including the stability margin
        double isolation; ///< Attenuation from the output to the input
    };

    /// Operate `radio` on `medium` as a repeater. `trace` must outlive this object.
    Repeater(Ptr<Medium> medium,
             RadioId radio,
             const Limits& limits,
             const TracedCallback<const RepeaterRecord&>& trace);
    Repeater(const Repeater&) = delete;
    Repeater& operator=(const Repeater&) = delete;
    ~Repeater() override;

    void AddUser(PhyLink& link) override;
    void RemoveUser(RadioId user) override;

    double GetMaxGain() const override
    {
        return m_limits.maxGain;
    }

    /// Update the donor and access beams if a beam sweep is due.
    void UpdateBeams();

    /// Receive the downlink transmissions of this slot, if the repeater is active.
    void ReceiveDownlink(const BandOccupancy& band);

    /// Add the other repeaters' output from ReceiveDownlink() to the input noise, and set the gain.
    void UpdateGain(std::span<Repeater* const> repeaters);

    /// @return The linear uplink gain in this slot; 0 if the repeater is inactive.
    double GetUplinkGain(const BandOccupancy& band) const;

    /// Evaluate the fading to the repeater from each uplink transmitter, which all cells then
    /// share.
    void EvaluateUplinkChannels(const BandOccupancy& band) const;

    /// @return The ID of the repeater's radio.
    RadioId GetRadio() const
    {
        return m_radio;
    }

    /// @return Whether the radio `user` is one of the repeater's users.
    bool HasUser(RadioId user) const
    {
        return m_users.contains(user);
    }

    /**
     * @return The repeater's beams, and its gain when the base station beamforms its total power to
     *     the repeater.
     */
    const RepeaterBeams& GetBeams() const
    {
        return *m_beams;
    }

    /**
     * @return `noisePower` plus the echo and distortion for `inputPower` and a linear `gain`, in W
     *     at the input.
     */
    double AddEcho(double noisePower, double inputPower, double gain) const;

    /**
     * Downlink state in one slot. Powers are in W at the input, with each power density scaled to
     * the entire band.
     */
    struct SlotState
    {
        double gain{0}; ///< Linear power gain; 0 if the repeater is inactive
        /**
         * Input amplitudes (streams x frequency samples), indexed by
         * BandOccupancy::Entry::allocationIndex; empty for a weak interferer
         */
        std::vector<ComplexMatrix> streamAmplitudes;
        std::vector<double> signalPowers; ///< Total power of `streamAmplitudes`, indexed by RBG
        /// Power of noise, weak interference and echo, indexed by RBG
        std::vector<double> noisePowers;
        double initialOutputPower{0}; ///< Output power without the input from other repeaters, in W
    };

    /// @return The downlink state of the current slot.
    const SlotState& GetSlotState() const
    {
        return m_slotState;
    }

  private:
    /// Access beam measurements of one user.
    struct User
    {
        LinkId accessLink;       ///< Link from the repeater to the user
        RealVector beamPowers{}; ///< Filtered linear power of each access beam
        double sweepCount{0};    ///< Number of sweeps averaged in `beamPowers`
    };

    /// Measure all beams, select the best donor and access beams, and compute the gain for pilots.
    void SweepBeams();

    /// Add the input from one allocation in `rbg` to the slot state.
    void ReceiveAllocation(const BandOccupancy::Entry& entry, uint32_t rbg, uint32_t rbgCount);

    /// @return The maximum linear gain for `inputPower` in W.
    double ComputeMaxGain(double inputPower) const;

    /// @return The input power accumulated in this slot, averaged over the band, in W.
    double GetInputPower() const;

    Ptr<Medium> m_medium; ///< Medium of the repeater
    LinkTable& m_links;   ///< True channels of the medium
    RadioId m_radio;      ///< ID of the repeater's radio
    Limits m_limits;      ///< Gain and isolation limits
    /// Trace fired in each active downlink slot
    const TracedCallback<const RepeaterRecord&>& m_trace;
    ComplexMatrix m_codebook;               ///< Beam codebook (antennas x beams)
    std::shared_ptr<RepeaterBeams> m_beams; ///< Selected beams and gain; see GetBeams()
    RadioId m_donor{0};          ///< Radio of the base station; valid while there are users
    LinkId m_donorLink{0};       ///< Link from the base station to the repeater
    RealVector m_donorPowers;    ///< Filtered linear power of each donor beam
    double m_donorSweepCount{0}; ///< Number of sweeps averaged in `m_donorPowers`
    /// Codebook indices of the donor beam and the access beam
    std::array<Index, 2> m_beamIndices{};
    std::map<RadioId, User> m_users; ///< Users, keyed by radio ID
    Time m_nextSweepTime;            ///< Time of the next beam sweep
    SlotState m_slotState;           ///< Downlink state of the current slot
};

} // namespace ns3::fddmimo

#endif // FDD_REPEATER_H
