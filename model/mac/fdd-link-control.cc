// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-link-control.h"

#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/fdd-attributes.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <numeric>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(LinkControl);

TypeId
LinkControl::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::LinkControl")
            .SetParent<Object>()
            .SetGroupName("FddMimo")
            .AddConstructor<LinkControl>()
            .AddAttribute("TargetBler",
                          "Target block error rate of initial transmissions.",
                          DoubleValue(0.1),
                          Fixed(MakeDoubleAccessor(&LinkControl::m_targetBler)),
                          MakeDoubleChecker<double>(0.001, 0.9))
            .AddAttribute(
                "OuterLoopStep",
                "Decrease of the expected SINR after a NACK, in dB; 0 disables the outer loop.",
                DoubleValue(0.4),
                Fixed(MakeDoubleAccessor(&LinkControl::m_outerLoopStepDb)),
                MakeDoubleChecker<double>(0, 3))
            .AddAttribute("McsTable",
                          "MCS table of TS 38.214: Table 5.1.3.1-1, up to 64-QAM, or Table "
                          "5.1.3.1-2, up to 256-QAM.",
                          EnumValue(McsTable::QAM256),
                          Fixed(MakeEnumAccessor<McsTable>(&LinkControl::m_mcsTable)),
                          MakeEnumChecker(McsTable::QAM256, "qam256", McsTable::QAM64, "qam64"))
            .AddAttribute("MaxMcs",
                          "Maximum MCS index used from McsTable.",
                          UintegerValue(28),
                          Fixed(MakeUintegerAccessor(&LinkControl::m_maxMcs)),
                          MakeUintegerChecker<uint32_t>(0, 28))
            .AddAttribute("GrantDelay",
                          "Delay from a packet's arrival at a user until the base station can "
                          "grant the uplink for it, in slots.",
                          UintegerValue(4),
                          Fixed(MakeUintegerAccessor(&LinkControl::m_grantDelaySlots)),
                          MakeUintegerChecker<uint32_t>(0, 1000))
            .AddAttribute("HarqProcesses",
                          "Number of HARQ processes per link and direction.",
                          UintegerValue(16),
                          Fixed(MakeUintegerAccessor(&LinkControl::m_harqProcessCount)),
                          MakeUintegerChecker<uint32_t>(1, 1024))
            .AddAttribute(
                "MaxTransmissions",
                "Maximum number of transmissions of a block before its packets are dropped.",
                UintegerValue(8),
                Fixed(MakeUintegerAccessor(&LinkControl::m_maxTransmissions)),
                MakeUintegerChecker<uint32_t>(1, 64))
            .AddAttribute("AckDelay",
                          "Delay from a block's transmission until its sender receives the HARQ "
                          "feedback, in slots.",
                          UintegerValue(4),
                          Fixed(MakeUintegerAccessor(&LinkControl::m_ackDelaySlots)),
                          MakeUintegerChecker<uint32_t>(1, 1000));
    return tid;
}

void
LinkControl::ComputeThresholds(Ptr<const BlockErrorModel> errorModel, double resourceElementCount)
{
    m_mcsEntries = ListMcs(m_mcsTable);
    const uint32_t maxMcs = std::min<uint32_t>(m_maxMcs, m_mcsEntries.size() - 1);
    m_settings = {m_targetBler,
                  m_outerLoopStepDb,
                  maxMcs,
                  m_harqProcessCount,
                  m_maxTransmissions,
                  m_ackDelaySlots,
                  m_grantDelaySlots,
                  static_cast<uint64_t>(resourceElementCount * GetMcs(maxMcs).Efficiency() / 8)};
    m_errorModel = errorModel;
    m_thresholds.clear();
    for (uint32_t index = 0; index <= maxMcs; ++index)
    {
        const Mcs& mcs = GetMcs(index);
        m_thresholds.push_back(
            errorModel->GetRequiredSinr(m_targetBler,
                                        mcs,
                                        resourceElementCount * mcs.Efficiency()));
    }
    // Neither thresholds nor efficiencies rise strictly where the modulation changes.
    m_mcsByEfficiency.resize(m_thresholds.size());
    std::ranges::iota(m_mcsByEfficiency, 0);
    std::ranges::sort(m_mcsByEfficiency, {}, [this](uint32_t mcs) {
        return std::pair(-GetMcs(mcs).Efficiency(), mcs);
    });
}

uint32_t
LinkControl::SelectMcs(double sinr) const
{
    const auto mcsIt = std::ranges::find_if(m_mcsByEfficiency, [&](uint32_t mcs) {
        return m_thresholds[mcs] <= sinr;
    });
    return mcsIt == m_mcsByEfficiency.end() ? 0 : *mcsIt;
}

double
LinkControl::GetThreshold(uint32_t mcs) const
{
    return m_thresholds.at(mcs);
}

double
LinkControl::GetMinDecodableSinr() const
{
    constexpr double MAX_FADING_GAIN = 4;
    return m_thresholds.front() / (MAX_FADING_GAIN * m_settings.maxTransmissions);
}

const BlockErrorModel&
LinkControl::GetErrorModel() const
{
    return *m_errorModel;
}

const LinkControl::Settings&
LinkControl::GetSettings() const
{
    return m_settings;
}

void
Olla::SetGrantMcs(Grant& grant, double sinr, const LinkControl& linkControl) const
{
    grant.mcs = linkControl.SelectMcs(sinr * m_correction);
    grant.meetsTargetBler = sinr * m_correction >= linkControl.GetThreshold(0);
}

void
Olla::UpdateOffset(const HarqFeedback& harqFeedback, const LinkControl::Settings& settings)
{
    // Anti-windup: the loop is not updated at either end of the MCS table, or when a light load
    // lowers the MCS.
    const auto& [grant, block, isDecoded, dueSlot] = harqFeedback;
    if (block.transmissionCount == 1 &&
        (isDecoded ? block.mcs == grant.mcs && block.mcs < settings.maxMcs : grant.meetsTargetBler))
    {
        // The expected SINR includes a flat-fading margin, so it can be 10 dB too low over a wide
        // band. The correction therefore rises quickly until the first failure.
        constexpr double INITIAL_STEP_FACTOR = 1.25;
        if (isDecoded && m_failureCount == 0)
        {
            m_correction *= FromDb(INITIAL_STEP_FACTOR * settings.outerLoopStepDb);
            return;
        }
        // Kesten's rule: the step decreases only after a failure, which indicates that the
        // correction is near the target.
        m_failureCount += isDecoded ? 0 : 1;
        const double stepDb = settings.outerLoopStepDb * std::max(1.0, 12 / (3 + m_failureCount));
        const double upStepRatio = settings.targetBler / (1 - settings.targetBler);
        m_correction *= FromDb(isDecoded ? stepDb * upStepRatio : -stepDb);
    }
}

void
Olla::DriftTowards(const Olla& other)
{
    // The drift is ten times slower than the loop, which moves 4 dB in 100 successes.
    constexpr double TIME_CONSTANT_BLOCKS = 1000;
    m_correction *= std::pow(other.m_correction / m_correction, 1 / TIME_CONSTANT_BLOCKS);
}

} // namespace ns3::fddmimo
