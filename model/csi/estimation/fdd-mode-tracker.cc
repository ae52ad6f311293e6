// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-mode-tracker.h"

#include "fdd-doppler.h"

#include "ns3/fdd-small-products.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace ns3::fddmimo
{

namespace
{

/// Fraction of a mode's power that is modelled as white noise. It regularises Clarke's model.
constexpr double WHITE_POWER_FRACTION = 1e-7;

/**
 * @return The index of entry (row, column) of a symmetric matrix in its row-major packed lower
 *     triangle.
 */
constexpr int
GetPackedIndex(int row, int column)
{
    return std::max(row, column) * (std::max(row, column) + 1) / 2 + std::min(row, column);
}

/**
 * Call `function(row, column)` for each entry of the packed lower triangle, from the last to the
 * first.
 */
template <typename Function>
void
ForEachTriangleEntry(const Function& function)
{
#pragma GCC unroll 8
    for (int row = TRACKED_SAMPLE_COUNT - 1; row >= 0; --row)
    {
#pragma GCC unroll 8
        for (int column = row; column >= 0; --column)
        {
            function(row, column);
        }
    }
}

/// @return A view of complex `samples` with the real and imaginary parts in separate rows.
template <typename Samples>
auto
ViewAsRealRows(Samples& samples)
{
    constexpr bool IS_CONST = std::is_const_v<Samples>;
    return Eigen::Map<std::conditional_t<IS_CONST, const SampleRows, SampleRows>>(
        reinterpret_cast<std::conditional_t<IS_CONST, const double, double>*>(samples.data()),
        2 * samples.rows(),
        TRACKED_SAMPLE_COUNT);
}

} // namespace

const TemporalModel&
TemporalModel::Get(std::optional<double> cyclesPerPeriod)
{
    constexpr double MIN_CYCLES_PER_PERIOD = 1.0 / 2048;
    constexpr int STEPS_PER_OCTAVE = 8;
    constexpr int STEP_COUNT = 12 * STEPS_PER_OCTAVE;
    static const std::vector<TemporalModel> models = [] {
        std::vector<TemporalModel> table;
        table.reserve(STEP_COUNT + 1);
        for (int step = 0; step < STEP_COUNT; ++step)
        {
            table.push_back(
                TemporalModel(MIN_CYCLES_PER_PERIOD * std::exp2(1.0 * step / STEPS_PER_OCTAVE)));
        }
        table.push_back(TemporalModel(std::nullopt));
        return table;
    }();
    const double step = cyclesPerPeriod
                            ? STEPS_PER_OCTAVE * std::log2(*cyclesPerPeriod / MIN_CYCLES_PER_PERIOD)
                            : STEP_COUNT;
    return models[std::lround(std::clamp<double>(step, 0, STEP_COUNT))];
}

TemporalModel::TemporalModel(std::optional<double> cyclesPerPeriod)
    : m_cyclesPerPeriod(cyclesPerPeriod),
      m_covariance(SampleMatrix::NullaryExpr([this](Index i, Index j) {
          return i == j ? 1 : ComputeCorrelation(static_cast<double>(i - j));
      })),
      m_choleskyFactor(m_covariance.llt().matrixL()),
      m_oneStepPredictor(SolveWienerEquations(1))
{
}

double
TemporalModel::ComputeCorrelation(double periods) const
{
    if (!m_cyclesPerPeriod)
    {
        return periods == 0 ? 1 : 0;
    }
    return (1 - WHITE_POWER_FRACTION) *
           ComputeExpectedCorrelation(*m_cyclesPerPeriod * std::abs(periods));
}

Interpolation
TemporalModel::At(double periods) const
{
    // All links request the same few time offsets, and each solution evaluates 30 Bessel functions,
    // so the results are cached.
    struct CacheEntry
    {
        const TemporalModel* model{nullptr};
        double periods{0};
        Interpolation interpolation;
    };

    thread_local std::array<CacheEntry, 512> cache;
    const uint64_t key = std::bit_cast<uint64_t>(periods) ^ reinterpret_cast<uintptr_t>(this);
    CacheEntry& entry = cache[key * 0x9e3779b97f4a7c15ULL >> 55];
    if (entry.model != this || entry.periods != periods)
    {
        entry = {this, periods, SolveWienerEquations(periods)};
    }
    return entry.interpolation;
}

Interpolation
TemporalModel::SolveWienerEquations(double periods) const
{
    const SampleVector crossCovariances = SampleVector::NullaryExpr(
        [&](Index age) { return ComputeCorrelation(periods + static_cast<double>(age)); });
    const SampleVector whitenedCovariances =
        m_choleskyFactor.triangularView<Eigen::Lower>().solve(crossCovariances);
    return {m_choleskyFactor.transpose().triangularView<Eigen::Upper>().solve(whitenedCovariances),
            1 - whitenedCovariances.squaredNorm()};
}

const Interpolation&
TemporalModel::GetOneStepPredictor() const
{
    return m_oneStepPredictor;
}

const SampleMatrix&
TemporalModel::GetCovariance() const
{
    return m_covariance;
}

void
PropagateSamples(const TemporalModel& model, Eigen::Ref<SampleRows> samples)
{
    thread_local RealVector buffer;
    buffer.resize(std::max(buffer.size(), samples.rows()));
    auto predictions = buffer.head(samples.rows());
    predictions = samples.lazyProduct(model.GetOneStepPredictor().weights);
    for (int age = TRACKED_SAMPLE_COUNT - 1; age > 0; --age)
    {
        samples.col(age) = samples.col(age - 1);
    }
    samples.col(0) = predictions;
}

ModeTracker::CrossCovariances
ModeTracker::CovarianceBlock::MultiplyByWeights(const SampleVector& weights) const
{
    CrossCovariances product;
    product.fill(ModeBlock::Zero());
    ForEachTriangleEntry([&](int row, int column) {
        product[row] += entries.col(GetPackedIndex(row, column)) * weights[column];
        if (column < row)
        {
            product[column] += entries.col(GetPackedIndex(row, column)) * weights[row];
        }
    });
    return product;
}

ModeTracker::ModeBlock
ModeTracker::CovarianceBlock::GetVariances(const CrossCovariances& crossCovariances,
                                           const Interpolation& interpolation)
{
    ModeBlock variances = ModeBlock::Constant(interpolation.residualVariance);
    for (int row = 0; row < TRACKED_SAMPLE_COUNT; ++row)
    {
        variances += crossCovariances[row] * interpolation.weights[row];
    }
    return variances;
}

ModeTracker::ModeTracker(Index modeCount, Index antennaCount, const TemporalModel& model)
    : m_modeCount(modeCount),
      m_antennaCount(antennaCount)
{
    CovarianceBlock prior;
    ForEachTriangleEntry([&](int row, int column) {
        prior.entries.col(GetPackedIndex(row, column)) = model.GetCovariance()(row, column);
    });
    m_errorCovariances.assign((modeCount + BLOCK_MODE_COUNT - 1) / BLOCK_MODE_COUNT, prior);
    m_means.setZero(modeCount * antennaCount, TRACKED_SAMPLE_COUNT);
}

bool
ModeTracker::AdvancePeriod(const TemporalModel& model)
{
    PropagateSamples(model, ViewAsRealRows(m_means));
    bool isValid = true;
    for (Index firstMode = 0; firstMode < m_modeCount; firstMode += BLOCK_MODE_COUNT)
    {
        // F P F^T + Q, where the first row of F is the one-step predictor and the other rows shift
        // the samples.
        CovarianceBlock& errors = m_errorCovariances[firstMode / BLOCK_MODE_COUNT];
        const CrossCovariances crossCovariances =
            errors.MultiplyByWeights(model.GetOneStepPredictor().weights);
        const ModeBlock predictionVariances =
            CovarianceBlock::GetVariances(crossCovariances, model.GetOneStepPredictor());
        ForEachTriangleEntry([&](int row, int column) {
            errors.entries.col(GetPackedIndex(row, column)) =
                column > 0 ? ModeBlock(errors.entries.col(GetPackedIndex(row - 1, column - 1)))
                : row > 0  ? crossCovariances[row - 1]
                           : predictionVariances;
        });
        isValid &= (predictionVariances > 0 && predictionVariances < 2)
                       .head(std::min(BLOCK_MODE_COUNT, m_modeCount - firstMode))
                       .all();
    }
    return isValid;
}

RealVector
ModeTracker::GetErrorVariances() const
{
    return RealVector::NullaryExpr(m_modeCount, [this](size_t mode) {
        return m_errorCovariances[mode / BLOCK_MODE_COUNT].entries.data()[mode % BLOCK_MODE_COUNT];
    });
}

void
ModeTracker::GetErrorVariances(const Interpolation& interpolation, RealVector& errors) const
{
    errors.resize(m_modeCount);
    for (Index firstMode = 0; firstMode < m_modeCount; firstMode += BLOCK_MODE_COUNT)
    {
        const ModeBlock variances = CovarianceBlock::GetVariances(
            m_errorCovariances[firstMode / BLOCK_MODE_COUNT].MultiplyByWeights(
                interpolation.weights),
            interpolation);
        std::copy_n(variances.data(),
                    std::min(BLOCK_MODE_COUNT, m_modeCount - firstMode),
                    &errors[firstMode]);
    }
}

Eigen::Map<const ComplexMatrix>
ModeTracker::GetEstimates() const
{
    return {m_means.data(), m_modeCount, m_antennaCount};
}

void
ModeTracker::GetEstimates(const Interpolation& interpolation,
                          Eigen::Ref<ComplexMatrix> estimates) const
{
    ViewAsReals(estimates.data(), estimates.size()) =
        ViewAsRealRows(m_means).lazyProduct(interpolation.weights);
}

SampleMatrix
ModeTracker::SumErrorCovariances(const RealVector& weights) const
{
    CovarianceBlock sums{decltype(sums.entries)::Zero()};
    for (Index firstMode = 0; firstMode < m_modeCount; firstMode += BLOCK_MODE_COUNT)
    {
        ModeBlock blockWeights = ModeBlock::Zero();
        std::copy_n(&weights[firstMode],
                    std::min(BLOCK_MODE_COUNT, m_modeCount - firstMode),
                    blockWeights.data());
        sums.entries +=
            m_errorCovariances[firstMode / BLOCK_MODE_COUNT].entries.colwise() * blockWeights;
    }
    SampleMatrix sum;
    ForEachTriangleEntry([&](int row, int column) {
        sum(row, column) = sum(column, row) = sums.entries.col(GetPackedIndex(row, column)).sum();
    });
    return sum;
}

void
ModeTracker::UpdateErrorCovariances(const RealVector& noiseVariances,
                                    const RealVector& innovationVariances,
                                    SampleRows& gains)
{
    gains.resize(m_modeCount, TRACKED_SAMPLE_COUNT);
    for (Index firstMode = 0; firstMode < m_modeCount; firstMode += BLOCK_MODE_COUNT)
    {
        const Index blockModeCount = std::min(BLOCK_MODE_COUNT, m_modeCount - firstMode);
        auto& errors = m_errorCovariances[firstMode / BLOCK_MODE_COUNT].entries;
        ModeBlock scale = ModeBlock::Zero();
        ModeBlock blockVariances = ModeBlock::Zero();
        for (Index k = 0; k < blockModeCount; ++k)
        {
            scale[k] = 1 / (errors(k, 0) + noiseVariances[firstMode + k]);
            blockVariances[k] = innovationVariances[firstMode + k];
        }
        CrossCovariances gain;
        for (int column = 0; column < TRACKED_SAMPLE_COUNT; ++column)
        {
            gain[column] = errors.col(GetPackedIndex(column, 0)) * scale;
            for (Index k = 0; k < BLOCK_MODE_COUNT; ++k)
            {
                if (k < blockModeCount)
                {
                    gains(firstMode + k, column) = gain[column][k];
                }
            }
        }
        ForEachTriangleEntry([&](int row, int column) {
            errors.col(GetPackedIndex(row, column)) -= blockVariances * gain[row] * gain[column];
        });
    }
}

void
ModeTracker::CorrectEstimates(const SampleRows& gains,
                              const Eigen::Ref<const ComplexMatrix>& innovations)
{
    for (int age = 0; age < TRACKED_SAMPLE_COUNT; ++age)
    {
        for (Index antenna = 0; antenna < m_antennaCount; ++antenna)
        {
            for (Index mode = 0; mode < m_modeCount; ++mode)
            {
                m_means(antenna * m_modeCount + mode, age) +=
                    gains(mode, age) * innovations(mode, antenna);
            }
        }
    }
}

void
ModeTracker::CorrectEstimates(const ComplexMatrix& corrections)
{
    m_means.topRows(m_modeCount) += corrections;
}

ModeTracker::ErrorRows
ModeTracker::GetErrorCovariances() const
{
    ErrorRows errors(std::ssize(m_errorCovariances) * BLOCK_MODE_COUNT, COVARIANCE_ENTRY_COUNT);
    for (Index firstMode = 0; firstMode < m_modeCount; firstMode += BLOCK_MODE_COUNT)
    {
        errors.middleRows<BLOCK_MODE_COUNT>(firstMode) =
            m_errorCovariances[firstMode / BLOCK_MODE_COUNT].entries;
    }
    return errors.topRows(m_modeCount);
}

void
ModeTracker::SetErrorCovariances(const ErrorRows& errors)
{
    for (Index mode = 0; mode < m_modeCount; ++mode)
    {
        m_errorCovariances[mode / BLOCK_MODE_COUNT].entries.row(mode % BLOCK_MODE_COUNT) =
            errors.row(mode);
    }
}

void
ModeTracker::RevertCovarianceUpdate(const RealVector& innovationVariances,
                                    const SampleRows& gains,
                                    std::span<const std::shared_ptr<const ModeMap>> maps)
{
    ErrorRows errors(gains.rows(), COVARIANCE_ENTRY_COUNT);
    for (Index mode = 0; mode < gains.rows(); ++mode)
    {
        ForEachTriangleEntry([&](int row, int column) {
            errors(mode, GetPackedIndex(row, column)) =
                innovationVariances[mode] * gains(mode, row) * gains(mode, column);
        });
    }
    for (const auto& map : maps)
    {
        errors = RealMatrix(map->weights.cwiseAbs2()).lazyProduct(errors).eval();
    }
    SetErrorCovariances(GetErrorCovariances() + errors);
}

void
ModeTracker::ChangeBasis(const ModeMap& map, const TemporalModel& model)
{
    const ModeTracker previousTracker =
        std::exchange(*this, ModeTracker(map.weights.rows(), m_antennaCount, model));
    const Index columnCount = m_antennaCount * TRACKED_SAMPLE_COUNT;
    Multiply(map.weights,
             Eigen::Map<const ComplexMatrix>(previousTracker.m_means.data(),
                                             previousTracker.m_modeCount,
                                             columnCount),
             Eigen::Map<ComplexMatrix>(m_means.data(), m_modeCount, columnCount));

    // If a fraction q of a new mode lies outside the span of the old modes, that component has the
    // fraction q of the mode's variance.
    const RealVector priorWeights = (1 - map.squaredCosines.rowwise().sum().array()).square();
    ErrorRows errors = priorWeights.asDiagonal() * GetErrorCovariances();
    errors +=
        RealMatrix(map.weights.cwiseAbs2()) * RealMatrix(previousTracker.GetErrorCovariances());
    errors.array().colwise() /= errors.col(0).array().max(1.0).eval();
    SetErrorCovariances(errors);
}

} // namespace ns3::fddmimo
