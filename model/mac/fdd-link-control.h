// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LINK_CONTROL_H
#define FDD_LINK_CONTROL_H

#include "fdd-grant.h"

#include "ns3/fdd-block-error-model.h"

#include <vector>

namespace ns3::fddmimo
{

/// The settings of link adaptation and HARQ, and the SINR threshold of each MCS.
class LinkControl : public Object
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /// Compute the SINR threshold of each MCS for blocks of `resourceElementCount` elements.
    void ComputeThresholds(Ptr<const BlockErrorModel> errorModel, double resourceElementCount);

    /**
     * @return The most efficient MCS that meets the target BLER at a linear `sinr`; 0 if none does.
     */
    uint32_t SelectMcs(double sinr) const;

    /// @return The entry of the MCS table at `index`.
    const Mcs& GetMcs(uint32_t index) const
    {
        return m_mcsEntries[index];
    }

    /// @return The linear SINR at which `mcs` meets the target BLER.
    double GetThreshold(uint32_t mcs) const;

    /// @return A smooth estimate of the bits per symbol at a linear `sinr`.
    template <typename Real>
    Real GetExpectedEfficiency(const Real& sinr) const
    {
        if constexpr (std::is_arithmetic_v<Real>)
        {
            return GetCodedEfficiency(std::min(sinr, m_thresholds.back()));
        }
        else
        {
            return GetCodedEfficiency<Real>(sinr.min(static_cast<float>(m_thresholds.back())));
        }
    }

    /**
     * @return Whether a block at a linear `sinr` can be decoded within MaxTransmissions, given
     *     favourable fading.
     */
    bool IsDecodable(double sinr) const
    {
        return sinr >= GetMinDecodableSinr();
    }

    /// @return The lowest linear SINR for which IsDecodable() is true.
    double GetMinDecodableSinr() const;

    /// @return The error model passed to ComputeThresholds().
    const BlockErrorModel& GetErrorModel() const;

    /// The attribute values and the values derived from them.
    struct Settings
    {
        double targetBler{0};         ///< Target BLER of initial transmissions
        double outerLoopStepDb{0};    ///< OLLA step after a NACK, in dB
        uint32_t maxMcs{0};           ///< Maximum MCS index
        uint32_t harqProcessCount{0}; ///< Number of HARQ processes per link and direction
        uint32_t maxTransmissions{0}; ///< Maximum number of transmissions of a block
        uint32_t ackDelaySlots{0};    ///< Attribute AckDelay
        uint32_t grantDelaySlots{0};  ///< Attribute GrantDelay
        /// Block size of one layer in a full slot at the maximum MCS
        uint64_t maxBlockBytes{1};
    };

    /// @return The settings at the time of ComputeThresholds().
    const Settings& GetSettings() const;

  private:
    double m_targetBler{0};                  ///< Attribute TargetBler
    double m_outerLoopStepDb{0};             ///< Attribute OuterLoopStep
    McsTable m_mcsTable{McsTable::QAM256};   ///< Attribute McsTable
    uint32_t m_maxMcs{0};                    ///< Attribute MaxMcs
    uint32_t m_grantDelaySlots{0};           ///< Attribute GrantDelay
    uint32_t m_harqProcessCount{0};          ///< Attribute HarqProcesses
    uint32_t m_maxTransmissions{0};          ///< Attribute MaxTransmissions
    uint32_t m_ackDelaySlots{0};             ///< Attribute AckDelay
    Settings m_settings;                     ///< Settings stored by ComputeThresholds()
    Ptr<const BlockErrorModel> m_errorModel; ///< Model of the block error probability
    std::span<const Mcs> m_mcsEntries;       ///< Entries of the configured MCS table
    std::vector<double> m_thresholds;        ///< Linear SINR threshold, indexed by MCS
    std::vector<uint32_t> m_mcsByEfficiency; ///< MCS indices, in descending spectral efficiency
};

/**
 * Outer-loop link adaptation (OLLA): corrects the expected SINR of one route, so that the BLER
 * converges to the target.
 */
class Olla
{
  public:
    /// @return The linear factor on the expected SINR.
    double GetCorrection() const
    {
        return m_correction;
    }

    /// Set the MCS of `grant` for an expected linear `sinr`, after applying the correction.
    void SetGrantMcs(Grant& grant, double sinr, const LinkControl& linkControl) const;

    /**
     * Update the correction from the feedback of an initial transmission. Early steps are larger,
     * so that the loop converges within the warm-up.
     */
    void UpdateOffset(const HarqFeedback& harqFeedback, const LinkControl::Settings& settings);

    /**
     * Move the correction slightly towards that of `other`, so that an unused route is eventually
     * selected again.
     */
    void DriftTowards(const Olla& other);

  private:
    double m_correction{1};   ///< Linear factor on the expected SINR
    double m_failureCount{0}; ///< Number of NACKs that have updated the correction
};

} // namespace ns3::fddmimo

#endif // FDD_LINK_CONTROL_H
