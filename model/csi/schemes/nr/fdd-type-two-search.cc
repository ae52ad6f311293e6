// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-type-two-search.h"

#include "fdd-type-two-quantiser.h"

#include "ns3/fdd-require.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

namespace ns3::fddmimo
{

namespace
{

constexpr float POWER_EPSILON = 1e-20F; ///< Prevents division by zero in a sub-band with zero power

// On UMa, twice as many initialisations with 6 and 20 iterations increase the SGCS by only about
// 0.005.
constexpr int INITIAL_ITERATION_COUNT = 2; ///< Iterations per initialisation, for a single layer
/// Iterations over all layers, from the best initialisations
constexpr int JOINT_ITERATION_COUNT = 4;

/// A power of two above the maximum number of scores ranked in one call (4 layers with K0 = 80).
constexpr int32_t MAX_SCORE_COUNT = 512;

/// Number of 32-bit integers in one SIMD register.
#if defined(__AVX512F__)
constexpr uint32_t KEY_LANES = 16;
#elif defined(__AVX2__)
constexpr uint32_t KEY_LANES = 8;
#else
constexpr uint32_t KEY_LANES = 4;
#endif

/**
 * Set `selectedIndices` to the indices of the `count` highest `scores`, in ascending order. The
 * scores must not be negative.
 */
void
SelectTopScores(std::span<const float> scores,
                uint32_t count,
                std::vector<uint32_t>& selectedIndices)
{
    // Non-negative floats have the same order as their bit patterns, and the index in the low bits
    // breaks ties. Unlike a partial sort, counting the keys greater than each key is branch-free.
    using Keys = int32_t __attribute__((vector_size(4 * KEY_LANES)));
    const uint32_t scoreCount = scores.size();
    std::array<int32_t, MAX_SCORE_COUNT + KEY_LANES> keys;
    for (uint32_t i = 0; i < scoreCount; ++i)
    {
        keys[i] =
            (std::bit_cast<int32_t>(scores[i]) | (MAX_SCORE_COUNT - 1)) - static_cast<int32_t>(i);
    }
    std::fill_n(keys.begin() + scoreCount, KEY_LANES, 0);
    selectedIndices.resize(scoreCount);
    uint32_t selectedCount = 0;
    for (uint32_t firstIndex = 0; firstIndex < scoreCount; firstIndex += KEY_LANES)
    {
        Keys blockKeys;
        std::memcpy(&blockKeys, &keys[firstIndex], sizeof(blockKeys));
        Keys greaterCounts{};
        for (uint32_t i = 0; i < scoreCount; ++i)
        {
            greaterCounts -= keys[i] > blockKeys; // A true comparison is -1.
        }
        for (uint32_t lane = 0; lane < std::min(KEY_LANES, scoreCount - firstIndex); ++lane)
        {
            selectedIndices[selectedCount] = firstIndex + lane;
            selectedCount += static_cast<uint32_t>(greaterCounts[lane]) < count ? 1 : 0;
        }
    }
    selectedIndices.resize(selectedCount);
}

/// @return The sum of the `scores` at `indices`.
float
SumScores(std::span<const float> scores, std::span<const uint32_t> indices)
{
    float sum = 0;
    for (const uint32_t index : indices)
    {
        sum += scores[index];
    }
    return sum;
}

/// Search state of one layer. Each matrix has 2 L rows, and its blocks are ordered by instant.
struct LayerState
{
    BandMatrix idealPrecoders; ///< x: unit-norm ideal precoders, projected on the selected beams
    BandMatrix target;         ///< Precoders that the next fit approximates
    /// DFT of the target, from sub-bands to taps and from instants to Doppler shifts
    BandMatrix spectrum;
    uint32_t peakRow{0};          ///< Row of the strongest spectrum entry
    uint32_t peakTap{0};          ///< Tap of the strongest spectrum entry
    uint32_t peakShift{0};        ///< Doppler shift of the strongest spectrum entry
    std::vector<float> tapScores; ///< Score of each tap, indexed relative to peakTap
    TypeTwoFit fit;               ///< Latest fitted coefficients
};

/// The PMI search for one report.
class PmiSearch
{
  public:
    /// Construct a search for `rank` layers. `codebook` must outlive it.
    PmiSearch(const TypeTwoCodebook& codebook, uint32_t rank);

    /// @return The selected PMI; see SearchTypeTwo().
    TypeTwoPmi Run(std::span<const ComplexMatrix> channels);

  private:
    /// Set the rotation and the beams of `pmi`, for unit-norm `precoders` over all ports.
    void SelectBeams(std::span<const BandMatrix> precoders, TypeTwoPmi& pmi);

    /**
     * @return The projections of `precoders` on the beams of `pmi`, with the beams scaled to unit
     *     norm.
     */
    BandMatrix ProjectOnBeams(const BandMatrix& precoders, const TypeTwoPmi& pmi) const;

    /// Set the target of `layer` from the best of several initial estimates of the precoder phases.
    void InitialiseTarget(LayerState& layer);

    /**
     * Compute the spectrum of `layer` from its target, and set its peak, Doppler shift and tap
     * scores.
     */
    void ComputeSpectrum(LayerState& layer);

    /**
     * Select the taps of the fit of `layer` from `window`.
     * @return The sum of their scores.
     */
    float SelectTaps(LayerState& layer, uint32_t window);

    /**
     * Set the coefficient values of the fit of `layer` from its spectrum, and select the `count`
     * strongest.
     */
    void SelectStrongestCoefficients(LayerState& layer, uint32_t count);

    /**
     * Fit `layers` to their targets, with a common window and at most `maxNonzeroCount`
     * coefficients in total.
     */
    void FitLayers(std::span<LayerState> layers, uint32_t maxNonzeroCount);

    /// Set a layer's target to the precoders of its fit.
    void SynthesiseTarget(LayerState& layer) const;

    /**
     * Move the target of a layer towards its ideal precoders.
     *
     * @param layer Layer whose target contains the current precoders.
     * @param alignsPhasesOnly If true, the new target is the ideal precoders rotated to the phases
     *     of the current precoders. Otherwise it is one gradient ascent step on the SGCS.
     * @return The sum of the SGCS of the current precoders.
     */
    float UpdateTarget(LayerState& layer, bool alignsPhasesOnly) const;

    const TypeTwoCodebook& m_codebook; ///< Codebook to search
    uint32_t m_rank;                   ///< Rank of the report
    uint32_t m_rowCount;               ///< Number of coefficient rows, 2 L
    uint32_t m_tapCount;               ///< Number of selected taps, M
    uint32_t m_blockCount;             ///< Number of sub-band blocks per instant
    BandMatrix m_delayBasis;           ///< Conjugate delay basis conj(y) (taps x sub-bands)
    std::vector<std::vector<uint32_t>> m_windows; ///< Candidate taps of each window
    BandMatrix m_shiftedTarget; ///< Scratch buffer for a target at one Doppler shift
    /// Scratch buffer for the tap scores of each spectrum block
    std::vector<BlockLanes> m_blockScores;
    std::vector<float> m_scores;             ///< Scratch buffer for the input of SelectTopScores()
    std::vector<uint32_t> m_selectedIndices; ///< Scratch buffer for the output of SelectTopScores()
};

PmiSearch::PmiSearch(const TypeTwoCodebook& codebook, uint32_t rank)
    : m_codebook(codebook),
      m_rank(rank),
      m_rowCount(2 * codebook.beamCount),
      m_tapCount(codebook.CountTaps(rank)),
      m_blockCount(CountBlocks(codebook.subbandCount)),
      m_delayBasis(codebook.subbandCount, m_blockCount),
      m_shiftedTarget(m_rowCount, m_blockCount),
      m_blockScores(m_blockCount * codebook.instantCount)
{
    m_delayBasis.SetConjugate(codebook.delayBasis, RealVector::Ones(codebook.subbandCount));
    for (uint32_t window = 0; window < codebook.CountWindows(rank); ++window)
    {
        m_windows.push_back(codebook.ListTaps(window, rank));
    }
}

void
PmiSearch::SelectBeams(std::span<const BandMatrix> precoders, TypeTwoPmi& pmi)
{
    const auto& grid = m_codebook.grid;
    const uint32_t portsPerPolarisation = m_codebook.portCount / 2;
    std::vector<BlockLanes> powers(grid ? grid->GetSize() : portsPerPolarisation,
                                   BlockLanes::Zero());
    for (const BandMatrix& layer : precoders)
    {
        for (uint32_t block = 0; block < layer.GetBlockCount(); ++block)
        {
            if (grid)
            {
                grid->ProjectOnAllBeams(layer[block], [&](uint32_t beam, const auto& projections) {
                    powers[beam] +=
                        projections[0].GetSquaredMagnitude() + projections[1].GetSquaredMagnitude();
                });
                continue;
            }
            for (uint32_t port = 0; port < portsPerPolarisation; ++port)
            {
                powers[port] += layer[block][port].GetSquaredMagnitude() +
                                layer[block][portsPerPolarisation + port].GetSquaredMagnitude();
            }
        }
    }
    float maxPower = -1;
    m_scores.resize(portsPerPolarisation);
    for (uint32_t q1 = 0; q1 < (grid ? grid->o1 : 1); ++q1)
    {
        for (uint32_t q2 = 0; q2 < (grid ? grid->o2 : 1); ++q2)
        {
            for (uint32_t n = 0; n < portsPerPolarisation; ++n)
            {
                m_scores[n] = powers[grid ? m_codebook.GetBeamIndex(q1, q2, n) : n].sum();
            }
            SelectTopScores(m_scores, m_codebook.beamCount, m_selectedIndices);
            if (const float power = SumScores(m_scores, m_selectedIndices); power > maxPower)
            {
                maxPower = power;
                pmi.q1 = q1;
                pmi.q2 = q2;
                pmi.beams = m_selectedIndices;
            }
        }
    }
}

BandMatrix
PmiSearch::ProjectOnBeams(const BandMatrix& precoders, const TypeTwoPmi& pmi) const
{
    const auto& grid = m_codebook.grid;
    const uint32_t portsPerPolarisation = m_codebook.portCount / 2;
    const float scale = grid ? 1 / std::sqrt(static_cast<float>(portsPerPolarisation)) : 1;
    BandMatrix weights(m_rowCount, precoders.GetBlockCount());
    for (uint32_t block = 0; block < precoders.GetBlockCount(); ++block)
    {
        for (uint32_t i = 0; i < m_codebook.beamCount; ++i)
        {
            const uint32_t n = pmi.beams[i];
            const auto [firstPolarisation, secondPolarisation] =
                grid ? grid->ProjectOnBeam(precoders[block],
                                           m_codebook.GetBeamIndex(pmi.q1, pmi.q2, n))
                     : std::array{precoders[block][n], precoders[block][portsPerPolarisation + n]};
            weights[block][i] = firstPolarisation.MultiplyByReal(scale);
            weights[block][m_codebook.beamCount + i] = secondPolarisation.MultiplyByReal(scale);
        }
    }
    return weights;
}

void
PmiSearch::ComputeSpectrum(LayerState& layer)
{
    const uint32_t subbandCount = m_codebook.subbandCount;
    const uint32_t instantCount = m_codebook.instantCount;
    const float scale = 1 / static_cast<float>(subbandCount * instantCount);
    float peakPower = -1;
    uint32_t peakBlock = 0;
    for (uint32_t shift = 0; shift < instantCount; ++shift)
    {
        for (uint32_t row = 0; instantCount > 1 && row < m_rowCount * m_blockCount; ++row)
        {
            ComplexBlockLanes sum;
            for (uint32_t s = 0; s < instantCount; ++s)
            {
                sum.AddProduct(layer.target[s * m_blockCount][row],
                               ConvertToFloat(std::conj(m_codebook.dopplerBasis(s, shift))));
            }
            m_shiftedTarget[0][row] = sum;
        }
        const BandMatrix& source = instantCount > 1 ? m_shiftedTarget : layer.target;
        for (uint32_t block = shift * m_blockCount; block < (shift + 1) * m_blockCount; ++block)
        {
            const ComplexBlockLanes* delays = m_delayBasis[block - shift * m_blockCount];
            BlockLanes score = BlockLanes::Zero();
            for (uint32_t row = 0; row < m_rowCount; row += 2)
            {
                std::array<ComplexBlockLanes, 2> sums;
                for (uint32_t t = 0; t < subbandCount; ++t)
                {
                    sums[0].AddProduct(delays[t], source.GetEntry(row, t));
                    sums[1].AddProduct(delays[t], source.GetEntry(row + 1, t));
                }
                for (const uint32_t i : {0, 1})
                {
                    const BlockLanes power =
                        (layer.spectrum[block][row + i] = sums[i].MultiplyByReal(scale))
                            .GetSquaredMagnitude();

                    // Only a few coefficients per tap are reported, so the score emphasises the
                    // strong coefficients.
                    score += power * power.sqrt();
                    if (const float maxPower = power.maxCoeff(); maxPower > peakPower)
                    {
                        peakPower = maxPower;
                        peakBlock = block;
                        layer.peakRow = row + i;
                    }
                }
            }
            m_blockScores[block] = score;
        }
    }
    uint32_t lane = 0;
    layer.spectrum[peakBlock][layer.peakRow].GetSquaredMagnitude().maxCoeff(&lane);
    layer.peakShift = peakBlock / m_blockCount;
    layer.peakTap = peakBlock % m_blockCount * BLOCK_SIZE + lane;

    // A common delay or Doppler shift only rotates the phase of each precoder, so the peak can be
    // the origin.
    const auto getScoresAtShift = [&](uint32_t offset) {
        return Eigen::Map<const Eigen::ArrayXf>(
            m_blockScores[(layer.peakShift + offset) % instantCount * m_blockCount].data(),
            subbandCount);
    };
    layer.fit.shift = m_codebook.shiftCount - 1;
    for (uint32_t offset = 2; offset < instantCount; ++offset)
    {
        layer.fit.shift = getScoresAtShift(offset).sum() > getScoresAtShift(layer.fit.shift).sum()
                              ? offset
                              : layer.fit.shift;
    }
    const auto peakShiftScores = getScoresAtShift(0);
    const auto secondShiftScores = getScoresAtShift(layer.fit.shift);
    layer.tapScores.resize(subbandCount);
    for (uint32_t n = 0; n < subbandCount; ++n)
    {
        layer.tapScores[n] = peakShiftScores[n] + secondShiftScores[n];
    }
    std::rotate(layer.tapScores.begin(),
                layer.tapScores.begin() + layer.peakTap,
                layer.tapScores.end());
}

float
PmiSearch::SelectTaps(LayerState& layer, uint32_t window)
{
    const std::vector<uint32_t>& windowTaps = m_windows[window];
    TypeTwoFit& fit = layer.fit;
    fit.taps.assign(1, 0);
    fit.strongestIndex = layer.peakRow;
    if (!m_codebook.grid && m_tapCount == 2)
    {
        // In port selection, the strongest coefficient may also be on the second tap.
        const float laterTapScore = layer.tapScores[windowTaps[0]];
        const float earlierTapScore = layer.tapScores[m_codebook.subbandCount - windowTaps[0]];
        fit.taps.push_back(windowTaps[0]);
        fit.strongestIndex += earlierTapScore > laterTapScore ? m_rowCount : 0;
        return std::max(earlierTapScore, laterTapScore);
    }
    m_scores.resize(windowTaps.size());
    std::ranges::transform(windowTaps, m_scores.begin(), [&](uint32_t tap) {
        return layer.tapScores[tap];
    });
    SelectTopScores(m_scores, m_tapCount - 1, m_selectedIndices);
    for (const uint32_t index : m_selectedIndices)
    {
        fit.taps.push_back(windowTaps[index]);
    }
    return SumScores(m_scores, m_selectedIndices);
}

void
PmiSearch::SelectStrongestCoefficients(LayerState& layer, uint32_t count)
{
    TypeTwoFit& fit = layer.fit;
    const uint32_t origin =
        layer.peakTap + m_codebook.subbandCount - fit.taps[fit.strongestIndex / m_rowCount];
    fit.values.resize(m_rowCount * m_tapCount * m_codebook.shiftCount);
    m_scores.resize(fit.values.size());
    for (uint32_t tau = 0, index = 0; tau < m_codebook.shiftCount; ++tau)
    {
        const uint32_t shift = (layer.peakShift + tau * fit.shift) % m_codebook.instantCount;
        for (const uint32_t tap : fit.taps)
        {
            const uint32_t column =
                shift * m_blockCount * BLOCK_SIZE + (origin + tap) % m_codebook.subbandCount;
            for (uint32_t row = 0; row < m_rowCount; ++row, ++index)
            {
                const ComplexFloat value = layer.spectrum.GetEntry(row, column);
                fit.values[index] = value;
                m_scores[index] = value.GetSquaredMagnitude();
            }
        }
    }
    m_scores[fit.strongestIndex] = std::numeric_limits<float>::max();
    SelectTopScores(m_scores, count, fit.nonzeroIndices);
}

void
PmiSearch::FitLayers(std::span<LayerState> layers, uint32_t maxNonzeroCount)
{
    for (LayerState& layer : layers)
    {
        ComputeSpectrum(layer);
    }
    uint32_t bestWindow = 0;
    float maxScore = -1;
    for (uint32_t window = 0; m_windows.size() > 1 && window < m_windows.size(); ++window)
    {
        float score = 0;
        for (LayerState& layer : layers)
        {
            score += SelectTaps(layer, window);
        }
        bestWindow = score > maxScore ? window : bestWindow;
        maxScore = std::max(maxScore, score);
    }
    for (LayerState& layer : layers)
    {
        SelectTaps(layer, bestWindow);
        SelectStrongestCoefficients(layer,
                                    std::min(m_codebook.maxNonzeroPerLayer, maxNonzeroCount));
    }
    const size_t countPerLayer = layers[0].fit.nonzeroIndices.size();
    if (countPerLayer * layers.size() <= maxNonzeroCount)
    {
        return;
    }
    m_scores.clear();
    for (const LayerState& layer : layers)
    {
        for (const uint32_t index : layer.fit.nonzeroIndices)
        {
            m_scores.push_back(index == layer.fit.strongestIndex
                                   ? std::numeric_limits<float>::max()
                                   : layer.fit.values[index].GetSquaredMagnitude());
        }
    }
    SelectTopScores(m_scores, maxNonzeroCount, m_selectedIndices);
    auto selectedIt = m_selectedIndices.begin();
    for (size_t l = 0; l < layers.size(); ++l)
    {
        std::vector<uint32_t>& nonzeroIndices = layers[l].fit.nonzeroIndices;
        size_t count = 0;
        for (; selectedIt != m_selectedIndices.end() && *selectedIt < (l + 1) * countPerLayer;
             ++selectedIt)
        {
            nonzeroIndices[count++] = nonzeroIndices[*selectedIt - l * countPerLayer];
        }
        nonzeroIndices.resize(count);
    }
}

void
PmiSearch::SynthesiseTarget(LayerState& layer) const
{
    const TypeTwoFit& fit = layer.fit;
    layer.target.SetZero();
    for (uint32_t s = 0; s < m_codebook.instantCount; ++s)
    {
        const ComplexFloat dopplerPhase = ConvertToFloat(m_codebook.dopplerBasis(fit.shift, s));
        for (const uint32_t index : fit.nonzeroIndices)
        {
            const uint32_t column = index / m_rowCount;
            ComplexFloat value = fit.values[index];
            if (column >= m_tapCount)
            {
                value = {};
                value.AddProduct(fit.values[index], dopplerPhase);
            }
            const uint32_t tap = fit.taps[column < m_tapCount ? column : column - m_tapCount];
            for (uint32_t block = 0; block < m_blockCount; ++block)
            {
                layer.target[s * m_blockCount + block][index % m_rowCount].AddConjugateProduct(
                    m_delayBasis[block][tap],
                    value);
            }
        }
    }
}

float
PmiSearch::UpdateTarget(LayerState& layer, bool alignsPhasesOnly) const
{
    // With c = x^H w, a precoder w has the SGCS f = |c|^2 / |w|^2, with gradient (c x - f w) /
    // |w|^2. A step of |w|^2 / f would make w a multiple of x. The next fit weights all sub-bands
    // equally, so they use the mean of that step, limited to twice the step of each sub-band.
    float sum = 0;
    for (uint32_t block = 0; block < layer.idealPrecoders.GetBlockCount(); ++block)
    {
        const ComplexBlockLanes* x = layer.idealPrecoders[block];
        ComplexBlockLanes* w = layer.target[block];
        const ComplexBlockLanes c = ComputeInnerProduct(x, w, m_rowCount);
        const BlockLanes power = ComputeSquaredNorm(w, m_rowCount) + POWER_EPSILON;
        const BlockLanes f = c.GetSquaredMagnitude() / power;
        const float blockSgcsSum = f.sum();
        sum += blockSgcsSum;
        BlockLanes stepSize;
        BlockLanes retentionFactor;
        if (alignsPhasesOnly)
        {
            stepSize = 1 / (c.GetSquaredMagnitude() + POWER_EPSILON).sqrt();
            retentionFactor = BlockLanes::Zero();
        }
        else
        {
            stepSize = (power.sum() / (blockSgcsSum + 1e-3F) / power).min(2 / (f + 1e-3F));
            retentionFactor = 1 - stepSize * f;
        }
        const ComplexBlockLanes weight = c.MultiplyByReal(stepSize);
        for (uint32_t row = 0; row < m_rowCount; ++row)
        {
            ComplexBlockLanes updatedRow = w[row].MultiplyByReal(retentionFactor);
            updatedRow.AddProduct(x[row], weight);
            w[row] = updatedRow;
        }
    }
    return sum;
}

void
PmiSearch::InitialiseTarget(LayerState& layer)
{
    m_scores.assign(m_rowCount, 0);
    for (uint32_t block = 0; block < layer.idealPrecoders.GetBlockCount(); ++block)
    {
        for (uint32_t row = 0; row < m_rowCount; ++row)
        {
            m_scores[row] += layer.idealPrecoders[block][row].GetSquaredMagnitude().sum();
        }
    }
    SelectTopScores(m_scores, 2, m_selectedIndices);

    // Three initialisations: the input phases, and the phases that make either of the two strongest
    // rows real.
    const std::array<std::optional<uint32_t>, 3> realRows{std::nullopt,
                                                          m_selectedIndices[0],
                                                          m_selectedIndices[1]};
    const uint32_t layerBudget = (2 * m_codebook.maxNonzeroPerLayer + m_rank - 1) / m_rank;
    BandMatrix bestTarget;
    float maxSgcsSum = -1;
    for (const auto& row : realRows)
    {
        layer.target = layer.idealPrecoders;
        if (row)
        {
            layer.target.SetZero();
            for (uint32_t block = 0; block < layer.idealPrecoders.GetBlockCount(); ++block)
            {
                layer.target[block][*row].re.setOnes();
            }
            UpdateTarget(layer, true);
        }
        float sgcsSum = 0;
        for (int iteration = 0; iteration < INITIAL_ITERATION_COUNT; ++iteration)
        {
            FitLayers({&layer, 1}, layerBudget);
            SynthesiseTarget(layer);
            sgcsSum = UpdateTarget(layer, iteration == 0);
        }
        if (sgcsSum > maxSgcsSum)
        {
            maxSgcsSum = sgcsSum;
            bestTarget = layer.target;
        }
    }
    layer.target = std::move(bestTarget);
}

TypeTwoPmi
PmiSearch::Run(std::span<const ComplexMatrix> channels)
{
    const uint32_t blockCount = m_blockCount * m_codebook.instantCount;
    std::vector<BandMatrix> precoders(m_rank, BandMatrix(m_codebook.portCount, blockCount));
    for (uint32_t i = 0; i < channels.size(); ++i)
    {
        const RealVector scales =
            ComputeSubbandPowers(channels[i], m_codebook.portCount, m_codebook.subbandCount)
                .unaryExpr([](double power) { return power > 0 ? 1 / std::sqrt(power) : 0; });
        precoders[i % m_rank].SetConjugate(channels[i], scales, i / m_rank * m_blockCount);
    }
    TypeTwoPmi pmi;
    SelectBeams(precoders, pmi);
    std::vector<LayerState> layers(m_rank);
    for (uint32_t l = 0; l < m_rank; ++l)
    {
        layers[l].idealPrecoders = ProjectOnBeams(precoders[l], pmi);
        layers[l].spectrum = BandMatrix(m_rowCount, blockCount);
        InitialiseTarget(layers[l]);
    }
    std::vector<TypeTwoFit> bestFits(m_rank);
    float maxSgcsSum = -1;
    for (int iteration = 0; iteration < JOINT_ITERATION_COUNT; ++iteration)
    {
        FitLayers(layers, 2 * m_codebook.maxNonzeroPerLayer);
        float sgcsSum = 0;
        for (LayerState& layer : layers)
        {
            SynthesiseTarget(layer);
            sgcsSum += UpdateTarget(layer, false);
        }
        if (sgcsSum > maxSgcsSum)
        {
            maxSgcsSum = sgcsSum;
            for (uint32_t l = 0; l < m_rank; ++l)
            {
                bestFits[l] = layers[l].fit;
            }
        }
    }
    for (const TypeTwoFit& fit : bestFits)
    {
        pmi.layers.push_back(QuantiseTypeTwo(fit, m_codebook.beamCount));
    }
    return pmi;
}

} // namespace

TypeTwoPmi
SearchTypeTwo(const TypeTwoCodebook& codebook, std::span<const ComplexMatrix> layers)
{
    Require(layers.size() % codebook.instantCount == 0,
            "there are ",
            layers.size(),
            " layers in total, but their number must be a multiple of the ",
            codebook.instantCount,
            " instants");
    return PmiSearch(codebook, layers.size() / codebook.instantCount).Run(layers);
}

} // namespace ns3::fddmimo
