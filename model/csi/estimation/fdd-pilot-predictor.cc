// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-pilot-predictor.h"

#include "ns3/fdd-small-products.h"

#include <utility>

namespace ns3::fddmimo
{

namespace
{

/**
 * Real Doppler spectra deviate from Clarke's model, so the filter limits the assumed pilot SNR to
 * 30 dB.
 */
constexpr double NOISE_FLOOR = 1e-3;

/**
 * @return Whether noiseless pilots give a prediction error variance below 0.8 at a horizon of
 *     `periods` periods.
 */
bool
IsPredictable(double cyclesPerPeriod, double periods)
{
    return TemporalModel::Get(cyclesPerPeriod).At(periods).residualVariance < 0.8;
}

} // namespace

PilotPredictor::PilotPredictor(const std::vector<Time>& horizons, Time period)
    : m_period(period.GetSeconds()),
      m_predictions(horizons.size())
{
    for (const Time& horizon : horizons)
    {
        m_horizons.push_back(horizon.GetSeconds() / m_period);
    }
}

std::optional<double>
PilotPredictor::GetPredictionError(double cyclesPerPeriod, double noiseFraction, double periods)
{
    if (!IsPredictable(cyclesPerPeriod, periods))
    {
        return {};
    }
    const TemporalModel& model = TemporalModel::Get(cyclesPerPeriod);
    ModeTracker filter(1, 0, model);
    const RealVector variance = RealVector::Constant(1, noiseFraction + NOISE_FLOOR);
    SampleRows gains;
    for (int report = 0; report < 2 * TRACKED_SAMPLE_COUNT; ++report)
    {
        filter.AdvancePeriod(model);
        filter.UpdateErrorCovariances(variance, filter.GetErrorVariances() + variance, gains);
    }
    RealVector errors;
    filter.GetErrorVariances(model.At(periods), errors);
    return std::clamp(errors[0], 0.0, 1.0);
}

std::span<const SubbandChannels>
PilotPredictor::PredictPilots(const SubbandChannels& frequencySamples,
                              double noiseVariance,
                              std::optional<double> doppler)
{
    const auto sumPower = [](const SubbandChannels& channels) {
        double power = 1e-300;
        for (const ComplexMatrix& sample : channels)
        {
            power += ComputePower(ViewAsColumn(sample));
        }
        return power;
    };
    std::ranges::fill(m_predictions, frequencySamples);
    if (!doppler || !IsPredictable(*doppler * m_period, m_horizons[0]))
    {
        m_filter.reset();
        return m_predictions;
    }
    const TemporalModel& model = TemporalModel::Get(*doppler * m_period);
    const Index entriesPerSample = frequencySamples[0].size();
    const Index entryCount = entriesPerSample * std::ssize(frequencySamples);
    const double power = sumPower(frequencySamples);
    const RealVector noise =
        RealVector::Constant(1,
                             noiseVariance * static_cast<double>(entryCount) / power + NOISE_FLOOR);
    if (!m_filter || !m_filter->AdvancePeriod(model))
    {
        m_filter.emplace(1, entryCount, model);
    }
    SampleRows gains;
    m_filter->UpdateErrorCovariances(noise, m_filter->GetErrorVariances() + noise, gains);
    ComplexMatrix row = -m_filter->GetEstimates();
    for (Index offset = 0; const ComplexMatrix& sample : frequencySamples)
    {
        ViewAsColumn(row).segment(std::exchange(offset, offset + entriesPerSample),
                                  entriesPerSample) += ViewAsColumn(sample);
    }
    m_filter->CorrectEstimates(gains, row);
    for (size_t horizonIndex = 0; horizonIndex < m_horizons.size(); ++horizonIndex)
    {
        m_filter->GetEstimates(model.At(m_horizons[horizonIndex]), row);
        for (Index offset = 0; ComplexMatrix& sample : m_predictions[horizonIndex])
        {
            ViewAsColumn(sample) =
                ViewAsColumn(row).segment(std::exchange(offset, offset + entriesPerSample),
                                          entriesPerSample);
        }
        const double scale = std::sqrt(power / sumPower(m_predictions[horizonIndex]));
        for (ComplexMatrix& sample : m_predictions[horizonIndex])
        {
            sample *= scale;
        }
    }
    return m_predictions;
}

} // namespace ns3::fddmimo
