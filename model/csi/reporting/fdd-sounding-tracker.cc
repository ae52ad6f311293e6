// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-sounding-tracker.h"

#include "fdd-ideal-csi.h"

#include "ns3/fdd-require.h"

namespace ns3::fddmimo
{

SoundingTracker::SoundingTracker(Phy& phy, PhyLink& link, Ptr<StatisticsEstimator> statistics)
    : m_phy(phy),
      m_link(link),
      m_statistics(statistics)
{
}

void
SoundingTracker::ReceiveSounding(uint64_t slot)
{
    if (!m_estimator)
    {
        const auto [followsCarrier, rowPhase] = m_phy.GetCalibration();
        m_estimator = m_statistics->CreateEstimator({m_phy.GetLayout().GetUnsplitLayout(),
                                                     followsCarrier ? m_phy.GetCarrierRatio() : 1,
                                                     rowPhase,
                                                     m_link.precoderCount,
                                                     m_link.precoderCount / m_link.subbandCount});
    }
    else if (slot == m_lastSoundingSlot)
    {
        return;
    }
    m_lastSoundingSlot = slot;
    thread_local ComplexMatrix sounding;
    const double noiseVariance = m_phy.ReceiveSrs(m_link, m_link.rxAntennaCount, sounding);
    const Index frequencySampleCount = sounding.rows() / m_link.rxAntennaCount;
    m_estimator->Add({sounding, frequencySampleCount, noiseVariance, slot});
    m_dopplerEstimator.AddSounding(slot, sounding, noiseVariance);
    if (slot % DopplerEstimator::LAGS.back() == 0 || m_receiveGainEstimator.GetGains().empty())
    {
        m_receiveGainEstimator.AddSounding(sounding, m_link.rxAntennaCount, noiseVariance);
    }
    if (m_link.frequencySampleCount > m_link.precoderCount)
    {
        m_selectivityEstimator.AddSounding(sounding.topRows(frequencySampleCount), noiseVariance);
        m_selectivity = m_selectivityEstimator.GetResidualFraction(
            static_cast<double>(frequencySampleCount) / m_link.precoderCount);
    }
    if (const std::optional<double> cyclesPerSlot = m_dopplerEstimator.GetCyclesPerSlot())
    {
        m_doppler =
            *cyclesPerSlot * m_phy.GetCarrierRatio() / m_phy.GetFormat().duration.GetSeconds();
    }
}

LinkStatistics
SoundingTracker::GetStatistics(uint64_t slot)
{
    if (!m_estimator)
    {
        ReceiveSounding(slot);
    }
    LinkStatistics statistics = m_estimator->Estimate();
    if (const auto oracle = IdealCsi::GetOracle(*m_statistics, m_link.budget))
    {
        statistics.covariance = oracle->GetCovariance();
    }
    const auto& [covariance, delays] = statistics;
    Require(covariance && covariance->rows() == m_link.txAntennaCount &&
                std::isnormal(covariance->squaredNorm()) &&
                (!delays || delays->vectors.rows() == m_link.precoderCount),
            "the StatisticsEstimator must return a finite, nonzero covariance factor of ",
            m_link.txAntennaCount,
            " rows and, if it returns delay eigenmodes, eigenvectors over ",
            m_link.precoderCount,
            " sub-bands");
    return statistics;
}

} // namespace ns3::fddmimo
