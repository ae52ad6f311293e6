// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-beam-network.h"

#include "ns3/fdd-codebook.h"
#include "ns3/fdd-memo.h"
#include "ns3/fdd-pilots.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/fdd-weight-file.h"

#include <algorithm>
#include <map>
#include <numbers>

namespace ns3::fddmimo
{

namespace
{

// These constants must match utils/train_beam_network.py.
constexpr std::array<Index, 9> TABLE_DIMENSIONS{2, 3, 4, 6, 8, 12, 16, 24, 40};
constexpr uint32_t MAX_TABLE_BITS = 10;
constexpr uint32_t MAX_TRAINED_ANTENNAS = 8;
constexpr Index FEATURE_COUNT = 14;

/// The link parameters that determine the beams.
struct LinkCondition
{
    Eigen::ArrayXd estimateVariances; ///< Variance of each eigenmode of the estimate, descending
    Eigen::ArrayXd errorVariances;    ///< Estimation error variance of each eigenmode
    uint32_t rxAntennaCount;          ///< Number of receive antennas
    uint32_t bits;                    ///< Number of feedback bits B
};

/**
 * The entries t of a table and their phases t / |t|, in `tableDimension` blocks per LANES
 * codewords.
 */
struct CodewordTable
{
    std::vector<ComplexLanes> entries;
    std::vector<ComplexLanes> phases;
};

const WeightFile&
GetWeights()
{
    static const WeightFile WEIGHTS = WeightFile::Load("", "beam-network.safetensors");
    return WEIGHTS;
}

/**
 * @return The table for `bits`. Above MAX_TABLE_BITS, the largest trained table is repeated with
 *     random phase rotations.
 */
CodewordTable
ReadTable(uint32_t bits, Index tableDimension)
{
    const uint32_t trainedBits = std::min(bits, MAX_TABLE_BITS);
    const Index storedCodewordCount = Index{1} << trainedBits;
    const Index codewordCount = Index{1} << bits;
    const Network layer =
        GetWeights().GetNetwork(Concatenate("bits", trainedBits, ".span", tableDimension),
                                storedCodewordCount,
                                2 * tableDimension);
    const Eigen::Map<const FloatMatrix> weights(layer.parameters.data(),
                                                2 * tableDimension,
                                                storedCodewordCount);
    CodewordTable table;
    table.entries.resize((codewordCount + LANE_COUNT - 1) / LANE_COUNT * tableDimension);
    Random random(bits);
    for (Index mode = 0; mode < tableDimension; ++mode)
    {
        std::complex<float> phaseRotation = 1;
        for (Index codewordIndex = 0; codewordIndex < codewordCount; ++codewordIndex)
        {
            if (codewordIndex > 0 && codewordIndex % storedCodewordCount == 0)
            {
                phaseRotation = std::polar(1.0F, static_cast<float>(2 * PI * random.Uniform()));
            }
            const auto entry =
                phaseRotation *
                std::complex(weights(2 * mode, codewordIndex % storedCodewordCount),
                             weights(2 * mode + 1, codewordIndex % storedCodewordCount));
            ComplexLanes& block = table.entries[codewordIndex / LANE_COUNT * tableDimension + mode];
            block.re[codewordIndex % LANE_COUNT] = entry.real();
            block.im[codewordIndex % LANE_COUNT] = entry.imag();
        }
    }
    for (const ComplexLanes& block : table.entries)
    {
        table.phases.push_back(
            block.MultiplyByReal(Lanes((block.GetSquaredMagnitude() + 1e-4F).sqrt().inverse())));
    }
    return table;
}

/// @return The bits of each eigenmode from reverse water-filling; negative below the water level.
Eigen::ArrayXd
ComputeReverseWaterFilling(const LinkCondition& link)
{
    const Eigen::ArrayXd logVariances =
        (link.estimateVariances / link.estimateVariances[0]).max(1e-12).log() / std::log(2.0);
    double waterLevel = -std::numeric_limits<double>::infinity();
    for (Index modeCount = 1; modeCount <= logVariances.size(); ++modeCount)
    {
        waterLevel = std::max(waterLevel,
                              (logVariances.head(modeCount).sum() - link.bits - 1) /
                                  static_cast<double>(modeCount));
    }
    return logVariances - waterLevel;
}

/**
 * @return The smallest table dimension that covers the eigenmodes with a positive bit allocation,
 *     of which 2^B beams can span at most 2^B.
 */
Index
SelectTableDimension(const LinkCondition& link)
{
    const Index activeModeCount =
        std::min((ComputeReverseWaterFilling(link) > 0).count(), Index{1} << link.bits);
    return *std::ranges::lower_bound(TABLE_DIMENSIONS,
                                     std::min(activeModeCount, TABLE_DIMENSIONS.back()));
}

/// @return The network inputs, one column per eigenmode of the table.
FloatMatrix
ComputeFeatures(LinkCondition link, Index tableDimension)
{
    for (Eigen::ArrayXd* variances : {&link.estimateVariances, &link.errorVariances})
    {
        variances->conservativeResizeLike(
            Eigen::ArrayXd::Zero(std::max(tableDimension, variances->size())));
    }
    const double maxVariance = link.estimateVariances[0];
    const Eigen::ArrayXd errorVariances = link.errorVariances.head(tableDimension);
    const Eigen::ArrayXd bitAllocations =
        ComputeReverseWaterFilling(link).head(tableDimension).max(-4).min(12) / 4;
    const Eigen::ArrayXd relativeAmplitudes =
        (link.estimateVariances.head(tableDimension) / maxVariance).sqrt();
    const Eigen::ArrayXd errorDifferences =
        ((errorVariances[0] - errorVariances).max(0) / maxVariance).log1p().min(4);
    const auto dimension = static_cast<double>(tableDimension);
    RealMatrix features(FEATURE_COUNT, tableDimension);
    for (Index j = 0; j < tableDimension; ++j)
    {
        features.col(j) << relativeAmplitudes[j], bitAllocations[j],
            std::sqrt(std::min(errorVariances[j] / (maxVariance + errorVariances[0]), 1.0)),
            errorDifferences[j], j == 0 ? 1 : 0, static_cast<double>(j) / dimension,
            relativeAmplitudes[1], bitAllocations[0], errorDifferences[1],
            relativeAmplitudes.mean(),
            static_cast<double>((bitAllocations > 0).count()) / dimension,
            std::min(link.bits, MAX_TABLE_BITS) / 10.0,
            std::log2(std::min(link.rxAntennaCount, MAX_TRAINED_ANTENNAS)) / 3,
            std::log2(dimension) / 5;
    }
    return features.cast<float>();
}

/// @return The beams over the first `usedModeCount` eigenmodes of `link`.
Codebook
MakeBeams(const LinkCondition& link, Index tableDimension, Index usedModeCount)
{
    static const Network SHAPING_NETWORK = GetWeights().GetNetwork("shaper", FEATURE_COUNT, 2);
    static std::map<std::pair<uint32_t, Index>, CodewordTable> tables;
    CodewordTable& table = tables[{link.bits, tableDimension}];
    if (table.entries.empty())
    {
        table = ReadTable(link.bits, tableDimension);
    }
    const FloatMatrix features = ComputeFeatures(link, tableDimension);
    const FloatMatrix outputs = Inference().Run(SHAPING_NETWORK, features);
    const Index blockCount = std::ssize(table.entries) / tableDimension;
    std::vector<ComplexLanes> beams(blockCount * usedModeCount);
    for (Index j = 0; j < usedModeCount; ++j)
    {
        const float slope = features(0, j) * std::exp(outputs(0, j));
        const float offset =
            features(0, j) * outputs(1, j) / std::sqrt(static_cast<float>(tableDimension));
        for (Index block = 0; block < blockCount; ++block)
        {
            const ComplexLanes& entry = table.entries[block * tableDimension + j];
            const ComplexLanes& phase = table.phases[block * tableDimension + j];
            beams[block * usedModeCount + j] = {slope * entry.re + offset * phase.re,
                                                slope * entry.im + offset * phase.im};
        }
    }
    return {std::move(beams), 1U << link.bits};
}

/**
 * Steer the beams towards the eigenmodes that are unobserved when there are too few pilots.
 *
 * The optimal beam for an estimate e is the dominant eigenvector of e e^H + E, where E is the error
 * covariance. Each input beam represents the direction of e, and is assigned one quantile of the
 * power distribution of e.
 */
Codebook
SteerTowardsErrorSubspace(const Codebook& beams, double meanPower, const ComplexMatrix& errorFactor)
{
    constexpr int POWER_ITERATION_COUNT = 12;
    const ComplexMatrix errorCovariance = ComputeOuterProduct(errorFactor);
    ComplexMatrix estimates = ComplexMatrix::Zero(errorCovariance.rows(), beams.GetSize());
    ComplexVector beam;
    for (uint32_t codewordIndex = 0; codewordIndex < beams.GetSize(); ++codewordIndex)
    {
        beams.GetCodeword(codewordIndex, beam);
        const double quantile = std::fmod(0.5 + codewordIndex * std::numbers::phi, 1);
        estimates.col(codewordIndex).head(beam.size()) =
            beam * std::sqrt(-meanPower * std::log(quantile));
    }
    const ComplexVector dominantErrorMode = ComputeEigenmodes(errorCovariance).vectors.col(0);
    ComplexMatrix steeredBeams =
        estimates.colwise().normalized().colwise() + 0.3 * dominantErrorMode;
    for (int step = 0; step < POWER_ITERATION_COUNT; ++step)
    {
        const ComplexVector innerProducts =
            estimates.conjugate().cwiseProduct(steeredBeams).colwise().sum();
        steeredBeams =
            ComputeProduct(errorCovariance, steeredBeams) + estimates * innerProducts.asDiagonal();
        steeredBeams *=
            steeredBeams.colwise().squaredNorm().cwiseSqrt().cwiseInverse().eval().asDiagonal();
    }
    return Codebook(steeredBeams);
}

} // namespace

CodebookFeedback::CodebookMapping
ComputeConditionedBeams(const FeedbackContext& context, uint32_t bits)
{
    RequireInRange("NeuralFeedback::Bits (bits), without a weight file,",
                   bits,
                   1,
                   MAX_CONDITIONED_BITS);
    const Eigenmodes& modes = context.statistics->GetModes();
    ComplexMatrix whiteToBasis = modes.values.cwiseSqrt().cast<Complex>().asDiagonal();
    ComplexMatrix basisToPorts = modes.vectors;
    const Eigen::ArrayXd variances = modes.values;
    LinkCondition link{variances.square() / (variances + context.noiseVariance),
                       {},
                       context.receiveAntennas,
                       bits};
    link.errorVariances = (variances - link.estimateVariances).max(0);
    ComplexMatrix errorFactor;
    if (context.pilots.size() > 0 ||
        !std::is_sorted(variances.begin(), variances.end(), std::greater()))
    {
        const PilotEstimator estimator(context, whiteToBasis);
        const Eigenmodes basis =
            ComputeEigenmodes(ComputeOuterProduct(estimator.GetEstimateFactor()));
        link.estimateVariances = basis.values.array() + 1e-100;
        errorFactor = ComputeAdjointProduct(basis.vectors, estimator.GetErrorFactor());
        link.errorVariances = errorFactor.rowwise().squaredNorm();
        whiteToBasis = ComputeAdjointProduct(basis.vectors, whiteToBasis);
        basisToPorts = ComputeProduct(basisToPorts, basis.vectors);
    }
    const Index tableDimension = SelectTableDimension(link);
    const Index usedModeCount = std::min(tableDimension, variances.size());
    if (context.pilots.size() > 0 && context.pilots.cols() < variances.size())
    {
        return {std::make_shared<Codebook>(
                    SteerTowardsErrorSubspace(MakeBeams(link, tableDimension, usedModeCount),
                                              link.estimateVariances.sum(),
                                              errorFactor)),
                whiteToBasis,
                basisToPorts,
                true};
    }
    // The encoders and decoders of all layers and subbands of a link share one codebook.
    static Memo<Codebook> codebooks;
    std::vector<double> key{1.0 * bits, 1.0 * link.rxAntennaCount};
    key.insert(key.end(), link.estimateVariances.begin(), link.estimateVariances.end());
    key.insert(key.end(), link.errorVariances.begin(), link.errorVariances.end());
    return {codebooks.Get(key, [&] { return MakeBeams(link, tableDimension, usedModeCount); }),
            whiteToBasis.topRows(usedModeCount),
            basisToPorts.leftCols(usedModeCount),
            true};
}

} // namespace ns3::fddmimo
