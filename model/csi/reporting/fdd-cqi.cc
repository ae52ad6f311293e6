// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cqi.h"

#include "ns3/fdd-combining.h"
#include "ns3/fdd-mcs.h"
#include "ns3/fdd-slot.h"
#include "ns3/fdd-small-products.h"
#include "ns3/fdd-units.h"

#include <algorithm>
#include <array>

namespace ns3::fddmimo
{

namespace
{

/**
 * Spectral efficiency of one codeword over samples of unequal SINR. The modulation order limits the
 * efficiency of each sample, and each modulation has a range of code rates (TS 38.214, Table
 * 5.1.3.1-2).
 */
class CodewordEfficiency
{
  public:
    void AddSinr(const DoubleLanes& sinr)
    {
        constexpr double MAX_CODE_RATE = MAX_SPECTRAL_EFFICIENCY / 8;
        const DoubleLanes efficiency = GetCodedEfficiency(sinr);
        for (Index modulation = 0; modulation < 3; ++modulation)
        {
            m_efficiencySums.col(modulation) +=
                efficiency.min(MAX_CODE_RATE * static_cast<double>(4 + 2 * modulation));
        }
        ++m_sampleCount;
    }

    double GetEfficiency(Index lane) const
    {
        constexpr double MIN_64QAM_EFFICIENCY = 2.7;
        constexpr double MIN_256QAM_EFFICIENCY = 5.3;
        const Eigen::Array3d meanEfficiencies = m_efficiencySums.row(lane) / m_sampleCount;
        return meanEfficiencies[2] >= MIN_256QAM_EFFICIENCY  ? meanEfficiencies[2]
               : meanEfficiencies[1] >= MIN_64QAM_EFFICIENCY ? meanEfficiencies[1]
                                                             : meanEfficiencies[0];
    }

  private:
    using EfficiencySums = Eigen::Array<double, DOUBLE_LANE_COUNT, 3>;

    /// Efficiency sums of each sub-band for 16QAM, 64QAM and 256QAM
    EfficiencySums m_efficiencySums{EfficiencySums::Zero()};
    double m_sampleCount{0};
};

/**
 * Set one lane of `channels` (samples and layers x antennas) to H W for the `samples` of one
 * sub-band. The columns of W are the conjugates of the leading `rows`, each with the power
 * `layerSnr`.
 * @return The mean power of those rows.
 */
double
WriteEffectiveChannels(const Eigen::Ref<const Eigen::MatrixXcf>& samples,
                       const ComplexMatrix& rows,
                       uint32_t rank,
                       double layerSnr,
                       size_t lane,
                       DoubleBatch& channels)
{
    thread_local Eigen::VectorXcf buffer;
    auto scratch = MapScratch(buffer, samples.rows() + samples.cols(), 1).col(0);
    auto row = scratch.head(samples.rows());
    auto amplitudes = scratch.tail(samples.cols());
    const size_t antennaCount = channels.GetColumnCount();
    double meanRowPower = 1e-300;
    for (uint32_t layer = 0; layer < rank; ++layer)
    {
        for (Index port = 0; port < row.size(); ++port)
        {
            ConvertEntries(&rows(layer, port), 1, 1, &row[port]);
        }
        const double power = ComputeFloatPower(row);
        meanRowPower += power / rank;
        MultiplyAdjointFloats(samples, row, amplitudes);
        const double scale = power > 0 ? std::sqrt(layerSnr / power) : 0;
        for (size_t index = layer, k = 0; index < channels.GetRowCount(); index += rank)
        {
            for (size_t antenna = 0; antenna < antennaCount; ++antenna)
            {
                WriteLane(channels[index][antenna],
                          lane,
                          scale * Complex(std::conj(amplitudes[static_cast<Index>(k++)])));
            }
        }
    }
    return meanRowPower;
}

} // namespace

uint32_t
QuantiseCqi(std::span<double> snrs)
{
    constexpr double MIN_CQI_DB = -40;
    constexpr double STEP_DB = 2;
    double meanDb = 0;
    for (double& snr : snrs)
    {
        snr = ToDb(std::max(snr, FromDb(MIN_CQI_DB)));
        meanDb += snr / static_cast<double>(snrs.size());
    }
    const double widebandDb =
        MIN_CQI_DB + STEP_DB * std::min(std::round((meanDb - MIN_CQI_DB) / STEP_DB), 63.0);
    for (double& snr : snrs)
    {
        const double offsetSteps =
            std::clamp(std::floor((snr - widebandDb) / STEP_DB), -2.0, 1.0) + 0.5;
        snr = FromDb(widebandDb + (snrs.size() > 1 ? STEP_DB * offsetSteps : 0));
    }
    return 6 + (snrs.size() > 1 ? 2 * snrs.size() : 0);
}

CqiMeter::CqiMeter(uint32_t antennaCount, uint32_t subbandCount, double interferenceToNoise)
    : m_subbandCount(subbandCount),
      m_interference((subbandCount + DOUBLE_LANE_COUNT - 1) / DOUBLE_LANE_COUNT)
{
    for (DoubleBatch& covariance : m_interference)
    {
        covariance.SetZero(antennaCount, antennaCount);
        for (uint32_t antenna = 0; antenna < antennaCount; ++antenna)
        {
            covariance[antenna][antenna].re = interferenceToNoise;
        }
    }
    UpdateFactors();
}

void
CqiMeter::AddInterferenceMeasurement(const std::vector<ComplexMatrix>& covariances)
{
    // The beams of other cells change in every slot, so a single measurement is a poor predictor of
    // the next.
    constexpr double SMOOTHING_WEIGHT = 0.3;

    // The filter forgets only 1.5 dB per measurement, so it retains at most 30 dB above the new
    // one.
    constexpr double MAX_RETAINED_RATIO = 1000;
    double measuredNoiseRise = 1;
    for (const ComplexMatrix& covariance : covariances)
    {
        measuredNoiseRise +=
            covariance.diagonal().real().mean() / static_cast<double>(covariances.size());
    }
    ScaleInterference(
        std::min(1 - SMOOTHING_WEIGHT, MAX_RETAINED_RATIO * measuredNoiseRise / m_noiseRise));
    for (uint32_t subband = 0; subband < m_subbandCount; ++subband)
    {
        const auto [begin, end] = MapToFineIndices(subband, m_subbandCount, covariances.size());
        DoubleBatch& mean = m_interference[subband / DOUBLE_LANE_COUNT];
        const size_t lane = subband % DOUBLE_LANE_COUNT;
        const double weight = SMOOTHING_WEIGHT / (end - begin);
        for (const ComplexMatrix& covariance : std::span(covariances).subspan(begin, end - begin))
        {
            for (Index i = 0; i < covariance.rows(); ++i)
            {
                for (Index j = 0; j <= i; ++j)
                {
                    WriteLane(mean[i][j],
                              lane,
                              ReadLane(mean[i][j], lane) + weight * covariance(i, j));
                }
            }
        }
    }
    UpdateFactors();
}

void
CqiMeter::DecayInterference()
{
    if (m_noiseRise > 1)
    {
        ScaleInterference(0.8);
        UpdateFactors();
    }
}

void
CqiMeter::ScaleInterference(double weight)
{
    for (DoubleBatch& covariance : m_interference)
    {
        ScaleVector<DoubleLanes>(covariance[0],
                                 DoubleLanes::Constant(weight),
                                 covariance.GetRowCount() * covariance.GetColumnCount());
    }
}

void
CqiMeter::UpdateFactors()
{
    m_factors = m_interference;
    const size_t antennaCount = m_factors[0].GetRowCount();
    double powerSum = 0;
    for (Index remainingCount = m_subbandCount; DoubleBatch& factor : m_factors)
    {
        for (size_t antenna = 0; antenna < antennaCount; ++antenna)
        {
            DoubleLanes& power = factor[antenna][antenna].re;
            powerSum += power.head(std::min<Index>(remainingCount, DOUBLE_LANE_COUNT)).sum();
            power += 1;
        }
        FactorizeBatch(factor);
        remainingCount -= DOUBLE_LANE_COUNT;
    }
    m_noiseRise = 1 + powerSum / static_cast<double>(antennaCount * m_subbandCount);
}

void
CqiMeter::ComputeInterferenceCqi(double snr, std::vector<double>& cqi) const
{
    cqi.clear();
    for (const DoubleBatch& factor : m_factors)
    {
        DoubleLanes sinrs = DoubleLanes::Zero();
        for (size_t antenna = 0; m_noiseRise > 1 && antenna < factor.GetRowCount(); ++antenna)
        {
            sinrs += ComputeInverseDiagonal(factor, antenna) *
                     (snr / static_cast<double>(factor.GetRowCount()));
        }
        cqi.insert(cqi.end(), sinrs.begin(), sinrs.end());
    }
    cqi.resize(m_noiseRise > 1 ? m_subbandCount : 0);
}

double
CqiMeter::EstimateSpectralEfficiency(const PackedSamples& frequencySamples,
                                     double snr,
                                     const SubbandChannels& precoderRows,
                                     uint32_t rank,
                                     std::vector<double>& cqi) const
{
    thread_local DoubleBatch channels;
    thread_local DoubleBatch precision;
    const size_t antennaCount = frequencySamples.antennaCount;
    const size_t sampleCount = frequencySamples.entries.cols() / m_subbandCount;
    cqi.resize(m_subbandCount);
    double efficiency = 0;
    for (uint32_t firstSubband = 0; firstSubband < m_subbandCount;
         firstSubband += DOUBLE_LANE_COUNT)
    {
        const Index laneCount = std::min<Index>(DOUBLE_LANE_COUNT, m_subbandCount - firstSubband);
        channels.SetZero(sampleCount * rank, antennaCount);
        DoubleLanes meanRowPowers;
        for (Index lane = 0; lane < laneCount; ++lane)
        {
            meanRowPowers[lane] = WriteEffectiveChannels(
                frequencySamples.GetSubband(firstSubband + lane, m_subbandCount),
                precoderRows[(firstSubband + lane) % precoderRows.size()],
                rank,
                snr / rank,
                lane,
                channels);
        }

        // With G = H W, the layers' mean squared errors are the diagonal of (I + G^H R^-1 G)^-1.
        std::array<EffectiveSinr, DOUBLE_LANE_COUNT> effectiveSinrs;
        CodewordEfficiency codeword;
        precision.SetShape(rank, rank);
        for (size_t firstRow = 0; firstRow < channels.GetRowCount(); firstRow += rank)
        {
            DoubleLanes trace = DoubleLanes::Zero();
            for (uint32_t i = 0; i < rank; ++i)
            {
                WhitenBatch(m_factors[firstSubband / DOUBLE_LANE_COUNT], channels[firstRow + i]);
                for (uint32_t j = 0; j <= i; ++j)
                {
                    precision[i][j] = ComputeInnerProduct(channels[firstRow + i],
                                                          channels[firstRow + j],
                                                          antennaCount);
                }
                trace += precision[i][i].re;
            }
            for (uint32_t i = 0; i < rank; ++i)
            {
                precision[i][i].re += 1 + 1e-14 * trace;
            }
            if (rank > 1)
            {
                FactorizeBatch(precision);
            }
            for (uint32_t layer = 0; layer < rank; ++layer)
            {
                DoubleLanes sinrs = trace;
                if (rank > 1)
                {
                    sinrs = (ComputeInverseDiagonal(precision, layer).inverse() - 1).max(0.0);
                    codeword.AddSinr(sinrs);
                }
                for (Index lane = 0; lane < laneCount; ++lane)
                {
                    effectiveSinrs[lane].AddSinr(sinrs[lane]);
                }
            }
        }
        for (Index lane = 0; lane < laneCount; ++lane)
        {
            const double sinr = effectiveSinrs[lane].GetSinr();
            cqi[firstSubband + lane] = rank * sinr / meanRowPowers[lane];
            efficiency += rank > 1 ? rank * codeword.GetEfficiency(lane)
                                   : std::min(GetCodedEfficiency(sinr), MAX_SPECTRAL_EFFICIENCY);
        }
    }
    return efficiency / m_subbandCount;
}

} // namespace ns3::fddmimo
