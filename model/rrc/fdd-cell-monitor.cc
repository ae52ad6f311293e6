// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-monitor.h"

#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

// TS 38.133, clause 8.1.2.2, and TR 36.839, clause 5.2.1
constexpr int64_t OUT_OF_SYNC_WINDOW_MS = 200; ///< Evaluation window of Qout
constexpr int64_t IN_SYNC_WINDOW_MS = 100;     ///< Evaluation window of Qin
constexpr double IN_SYNC_MARGIN_DB = 2;        ///< Qin - Qout

/// Maximum sample period of link monitoring, at any MeasurementPeriod
constexpr int64_t MAX_SAMPLE_PERIOD_MS = 40;
/// Gain of the best of four beams; not applied to interferers
constexpr double BROADCAST_GAIN_DB = 6;
/// Sample period that the coefficient k assumes (TS 38.331, clause 5.5.3.2)
constexpr double FILTER_REFERENCE_PERIOD_S = 0.2;

} // namespace

CellMonitor::CellMonitor(Phy& phy,
                         std::span<const Phy* const> cells,
                         Ptr<const HandoverSettings> settings,
                         Ptr<HandoverAlgorithm> algorithm)
    : m_phy(phy),
      m_cells(cells),
      m_settings(settings),
      m_algorithm(algorithm),
      m_rsrpDbm(cells.size())
{
}

void
CellMonitor::TakeSample(double errorDb)
{
    const Time now = Simulator::Now();
    m_phy.MeasureRsrps(errorDb, m_sample);
    Sample& sample = m_window.emplace_back(Sample{now, {}, 0});
    for (const Phy* cell : m_cells)
    {
        sample.totalPower += sample.powers.emplace_back(m_sample[cell->GetId()]);
    }
    while (now - m_window.front().time >= MilliSeconds(OUT_OF_SYNC_WINDOW_MS))
    {
        m_window.pop_front();
    }
}

void
CellMonitor::MeasureRsrps(bool isInitialSearch)
{
    if (isInitialSearch)
    {
        m_window.clear();
    }
    TakeSample(isInitialSearch ? 0 : m_settings->measurementErrorDb);
    m_powers.resize(m_sample.size());

    // The filter has the same time constant at every MeasurementPeriod.
    const double weight =
        1 - std::pow(1 - std::exp2(-m_settings->filterCoefficient / 4),
                     m_settings->measurementPeriod.GetSeconds() / FILTER_REFERENCE_PERIOD_S);
    for (size_t radio = 0; radio < m_sample.size(); ++radio)
    {
        double& power = m_powers[radio];
        power = isInitialSearch || power == 0 ? m_sample[radio]
                                              : power * std::pow(m_sample[radio] / power, weight);
    }
    UpdateCellRsrps();
}

void
CellMonitor::UpdateCellRsrps()
{
    for (size_t cell = 0; cell < m_cells.size(); ++cell)
    {
        m_rsrpDbm[cell] = 30 + ToDb(GetPower(m_cells[cell]->GetId()) + 1e-300);
    }
}

double
CellMonitor::GetPower(RadioId radio) const
{
    return radio < m_powers.size() ? m_powers[radio] : 0;
}

double
CellMonitor::GetOtherPower(std::span<const RadioId> excludedRadios) const
{
    double sum = 0;
    for (RadioId radio = 0; radio < m_powers.size(); ++radio)
    {
        sum += m_powers[radio] > 0 && !std::ranges::contains(excludedRadios, radio)
                   ? m_powers[radio]
                   : 0;
    }
    return sum;
}

uint32_t
CellMonitor::FindStrongestCell() const
{
    return std::ranges::max_element(m_rsrpDbm) - m_rsrpDbm.begin();
}

double
CellMonitor::ComputeMeanSinr(uint32_t cell, Time duration) const
{
    const Time windowStart = m_window.back().time - duration;
    double sum = 0;
    double sampleCount = 0;
    for (const auto& [time, powers, totalPower] : m_window)
    {
        if (time > windowStart)
        {
            sum += powers[cell] / (totalPower - powers[cell] + m_phy.GetNoisePower());
            ++sampleCount;
        }
    }
    return FromDb(BROADCAST_GAIN_DB) * sum / sampleCount;
}

uint32_t
CellMonitor::FindStrongestUnfiltered() const
{
    const Time windowStart = m_window.back().time - MilliSeconds(IN_SYNC_WINDOW_MS);
    std::vector<double> powerSums(m_cells.size());
    for (const Sample& sample : m_window)
    {
        if (sample.time > windowStart)
        {
            std::ranges::transform(powerSums, sample.powers, powerSums.begin(), std::plus());
        }
    }
    return std::ranges::max_element(powerSums) - powerSums.begin();
}

bool
CellMonitor::DetectLinkFailure(uint32_t servingCell)
{
    const Time now = Simulator::Now();
    if (now - m_window.back().time >= MilliSeconds(MAX_SAMPLE_PERIOD_MS))
    {
        TakeSample(m_settings->measurementErrorDb);
    }
    if (m_window.back().time != now)
    {
        return false;
    }
    if (m_outOfSyncSince && ComputeMeanSinr(servingCell, MilliSeconds(IN_SYNC_WINDOW_MS)) >
                                FromDb(m_settings->outOfSyncDb + IN_SYNC_MARGIN_DB))
    {
        m_outOfSyncSince.reset();
    }
    else if (!m_outOfSyncSince &&
             ComputeMeanSinr(servingCell, MilliSeconds(OUT_OF_SYNC_WINDOW_MS)) <
                 FromDb(m_settings->outOfSyncDb))
    {
        m_outOfSyncSince = now;
    }
    return m_outOfSyncSince && now - *m_outOfSyncSince >= m_settings->failureTime &&
           IsHandoverCommandLost(servingCell);
}

bool
CellMonitor::IsHandoverCommandLost(uint32_t servingCell) const
{
    return m_outOfSyncSince && FindStrongestUnfiltered() != servingCell;
}

uint32_t
CellMonitor::SelectRecoveryCell()
{
    m_powers = m_sample;
    UpdateCellRsrps();
    return FindStrongestUnfiltered();
}

std::optional<uint32_t>
CellMonitor::DecideHandover(uint32_t servingCell)
{
    const uint32_t targetCell =
        m_algorithm->Decide({Simulator::Now(), servingCell, m_rsrpDbm}).value_or(servingCell);
    Require(targetCell < m_cells.size(),
            m_algorithm->GetInstanceTypeId().GetName(),
            " chose cell ",
            targetCell,
            ", but the cell count is ",
            m_cells.size());
    return targetCell != servingCell ? std::optional(targetCell) : std::nullopt;
}

void
CellMonitor::ResetTimers()
{
    m_outOfSyncSince.reset();
    m_algorithm->Restart();
}

} // namespace ns3::fddmimo
