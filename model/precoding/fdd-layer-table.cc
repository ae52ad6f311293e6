// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-layer-table.h"

#include "ns3/fdd-matrix-batch.h"
#include "ns3/fdd-packed-channel.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-small-products.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace ns3::fddmimo
{

namespace
{

/// @return The sum of `weights` times the squared magnitudes of `amplitudes`.
float
SumWeightedPowers(const std::complex<float>* amplitudes, const Eigen::VectorXf& weights)
{
    float sum = 0;
    for (const float weight : weights)
    {
        sum += weight * std::norm(*amplitudes++);
    }
    return sum;
}

/// Replace the `entryCount` `entries` by their conjugates times `scale`.
void
ScaleConjugate(float scale, Index entryCount, std::complex<float>* entries)
{
    auto* components = reinterpret_cast<float*>(entries);
    for (Index k = 0; k < entryCount; ++k)
    {
        components[2 * k] *= scale;
        components[2 * k + 1] *= -scale;
    }
}

} // namespace

LayerTable::LayerTable(const CellDesign& design,
                       bool usesStatistics,
                       Resolution resolution,
                       std::function<UserCsi(uint32_t user)> csiProvider)
    : m_design(design),
      m_usesStatistics(usesStatistics),
      m_resolution(resolution),
      m_csiProvider(std::move(csiProvider)),
      m_users(design.users.size())
{
    for (const RealMatrix& overlaps : design.overlaps)
    {
        m_modes.emplace_back(overlaps.rows());
    }
}

LayerTable::Modes&
LayerTable::GetModes(uint32_t user)
{
    const CellDesign::UserEntry& entry = m_design.users[user];
    Modes& modes = m_modes[entry.groupIndex][entry.covarianceIndex];
    if (modes.variances.size() == 0)
    {
        modes.variances = entry.portStatistics->GetModes().values.cast<float>();
    }
    return modes;
}

Index
LayerTable::CountPaddedModes(uint32_t user)
{
    constexpr Index MULTIPLE = PaddedProduct::ROW_MULTIPLE;
    return (GetModes(user).variances.size() + MULTIPLE - 1) / MULTIPLE * MULTIPLE;
}

void
LayerTable::ProjectOnModes(uint32_t user,
                           const std::complex<float>* beams,
                           Index beamCount,
                           std::complex<float>* amplitudes)
{
    const PortStatistics& statistics = *m_design.users[user].portStatistics;
    const Index portCount = m_design.precoders[m_design.users[user].groupIndex].cols();
    const Index rowCount = CountPaddedModes(user);
    if (statistics.IsUncorrelated())
    {
        for (Index beam = 0; beam < beamCount; ++beam)
        {
            std::copy_n(beams + beam * portCount, portCount, amplitudes + beam * rowCount);
        }
        return;
    }
    Eigen::MatrixXcf& adjoint = GetModes(user).adjoint;
    if (adjoint.size() == 0)
    {
        const ComplexMatrix& vectors = statistics.GetModes().vectors;
        adjoint.setZero(rowCount, portCount);
        adjoint.topRows(vectors.cols()) = vectors.adjoint().cast<std::complex<float>>();
    }
    MultiplyPadded(
        {adjoint.data(), beams, rowCount, portCount, beamCount, 1, amplitudes, rowCount, beams});
}

float
LayerTable::ComputeBeamPower(uint32_t user, const std::complex<float>* beam)
{
    thread_local Eigen::VectorXcf buffer;
    auto amplitudes = MapScratch(buffer, CountPaddedModes(user), 1);
    ProjectOnModes(user, beam, 1, amplitudes.data());
    return SumWeightedPowers(amplitudes.data(), GetModes(user).variances);
}

void
LayerTable::DiagonaliseEstimate(User& state)
{
    // The rows are the channel after fixed receive combiners, and the layers are its eigenmodes.
    thread_local FloatBatch rows;
    thread_local FloatBatch rotation;
    const std::span<const double> rowGains = state.csi.rowGains;
    const size_t portCount = state.directions.rows() / state.rowCount;
    for (Index firstPrg = 0; firstPrg < state.directions.cols(); firstPrg += BLOCK_SIZE)
    {
        auto directions = state.directions.middleCols(
            firstPrg,
            std::min<Index>(BLOCK_SIZE, state.directions.cols() - firstPrg));
        rows.SetShape(state.rowCount, portCount);
        LoadBatch(directions, 1, rows);
        for (uint32_t row = 0; row < state.rowCount; ++row)
        {
            ScaleVector<BlockLanes>(
                rows[row],
                BlockLanes::Constant(static_cast<float>(std::sqrt(rowGains[row]))),
                portCount);
        }
        DiagonaliseRows(rows, rotation);
        StoreBatch(rows, directions);
        for (uint32_t layer = 0; layer < state.rowCount; ++layer)
        {
            BlockLanes gains = BlockLanes::Zero();
            for (uint32_t row = 0; row < state.rowCount; ++row)
            {
                gains +=
                    static_cast<float>(rowGains[row]) * rotation[layer][row].GetSquaredMagnitude();
            }
            for (Index lane = 0; lane < directions.cols(); ++lane)
            {
                state.rows[(firstPrg + lane) * state.rowCount + layer].gain = gains[lane];
            }
        }
    }
}

void
LayerTable::LoadEstimate(uint32_t user)
{
    User& state = m_users[user];
    const SubbandChannels& channels = state.csi.estimate->channels;
    const Index portCount = m_design.users[user].portStatistics->GetPorts();
    const uint32_t prgCount = m_resolution.precoderCount;
    const auto isValid = [&](const ComplexMatrix& channel) {
        return channel.rows() > 0 && channel.rows() == channels[0].rows() &&
               channel.cols() == portCount;
    };
    Require(prgCount <= channels.size() &&
                std::ranges::all_of(std::span(channels).first(prgCount), isValid),
            "the FeedbackDecoder must return, for each sub-band, a matrix of 1 x ",
            portCount);
    double totalPower = 0;
    for (const ComplexMatrix& channel : std::span(channels).first(prgCount))
    {
        totalPower += ComputePower(ViewAsColumn(channel));
    }
    Require(std::isfinite(totalPower), "the FeedbackDecoder's estimate is not finite");

    // The rows are scaled to a mean power of 1, and a much weaker estimate has no information.
    const double meanPower = totalPower / prgCount;
    const double scale = meanPower > 1e-20 ? 1 / std::sqrt(meanPower) : 0;
    const uint32_t rowCount = state.rowCount = std::min<uint32_t>(channels[0].rows(), MAX_RANK);
    state.directions.resize(rowCount * portCount, prgCount);
    for (uint32_t prg = 0; prg < prgCount; ++prg)
    {
        PackRows(channels[prg], rowCount, scale, &state.directions(0, prg));
    }
    const bool hasRowGains = std::ssize(state.csi.rowGains) == channels[0].rows();
    const auto firstGain = static_cast<float>(hasRowGains ? state.csi.rowGains[0] : 1);
    state.rows.assign(prgCount * rowCount, {0, 0, 0, firstGain});
    const bool isRotated = hasRowGains && rowCount > 1;
    if (isRotated)
    {
        DiagonaliseEstimate(state);
    }

    auto directions =
        Eigen::MatrixXcf::Map(state.directions.data(), portCount, std::ssize(state.rows));
    float firstRowPower = 0;
    for (Index k = 0, row = 0; k < directions.cols(); ++k, row = row + 1 < rowCount ? row + 1 : 0)
    {
        // A row far below the first of its PRG is rounding noise.
        const float power = ComputeFloatPower(directions.col(k));
        firstRowPower = row == 0 ? power : firstRowPower;
        const bool isUsable = power > 1e-20F && power > 1e-10F * firstRowPower;
        state.rows[k].power =
            isUsable ? static_cast<float>(meanPower * power) / (isRotated ? state.rows[k].gain : 1)
                     : 0;
        ScaleConjugate(isUsable ? 1 / std::sqrt(power) : 0, portCount, &directions(0, k));
    }
    const Eigen::VectorXf& variances = GetModes(user).variances;
    const Index dominantCount =
        std::min({Index{state.csi.rankIndicator}, Index{rowCount}, variances.size()});
    thread_local Eigen::VectorXcf buffer;
    auto amplitudes = MapScratch(buffer, CountPaddedModes(user), directions.cols());
    ProjectOnModes(user, directions.data(), directions.cols(), amplitudes.data());
    for (Index k = 0; k < directions.cols(); ++k)
    {
        state.rows[k].alignedPower = SumWeightedPowers(&amplitudes(0, k), variances);
        for (Index mode = 0; mode < dominantCount; ++mode)
        {
            state.rows[k].dominantFraction += std::norm(amplitudes(mode, k));
        }
    }
}

bool
LayerTable::PrefersStatisticalBeams(uint32_t user, uint32_t prg) const
{
    // Compare E|H v|^2 = |estimate v|^2 + unknownGain v^H R v, summed over the layers.
    const User& state = m_users[user];
    const UserCsi& csi = state.csi;
    const RealVector& variances = m_design.users[user].portStatistics->GetModes().values;
    const double errorFraction = std::min(state.errorFraction, 1.0);
    const double unknownGain =
        csi.rowGains.empty()
            ? errorFraction
            : static_cast<double>(csi.receiveGains.size()) -
                  (1 - errorFraction) * std::reduce(csi.rowGains.begin(), csi.rowGains.end());
    const uint32_t layerCount = std::min(csi.rankIndicator, state.rowCount);
    double estimateGain = 0;
    double statisticalGain = 0;
    for (uint32_t layer = 0; layer < state.rowCount; ++layer)
    {
        const Row& row = state.rows[prg * state.rowCount + layer];
        const double power = state.squaredCorrelation * row.power * row.gain;
        statisticalGain += power * row.dominantFraction;
        if (layer < layerCount)
        {
            estimateGain += power + unknownGain * row.alignedPower;
            statisticalGain += layer < variances.size() ? unknownGain * variances[layer] : 0;
        }
    }
    return estimateGain < 0.999 * statisticalGain;
}

void
LayerTable::UpdateUser(uint32_t user)
{
    User& state = m_users[user];
    const UserCsi& csi = state.csi = m_csiProvider(user);
    const PortStatistics& statistics = *m_design.users[user].portStatistics;
    if (std::exchange(state.slotNumber, m_slotNumber) == 0)
    {
        state.meanPortPower =
            statistics.GetModes().values.sum() / static_cast<double>(statistics.GetPorts());
    }
    state.projectedDirections.clear();
    state.usesEstimate.assign(m_resolution.precoderCount, 0);
    if (!csi.estimate)
    {
        return;
    }
    const double errorVariance = csi.estimate->errorVariance;
    RequireInRange("the FeedbackDecoder's error variance", errorVariance, 0, 1e6);
    if (std::exchange(state.estimateVersion, csi.estimateVersion) != csi.estimateVersion ||
        csi.estimateVersion == 0)
    {
        LoadEstimate(user);
    }

    // h = rho h_old + sqrt(1 - rho^2) innovation. The lower limit on rho preserves the direction
    // for unregularised zero forcing.
    state.squaredCorrelation = std::max(csi.correlation * csi.correlation, 1e-6);
    state.errorFraction =
        1 - state.squaredCorrelation * (1 - errorVariance) * (1 - csi.selectivity);
    for (uint32_t prg = 0; prg < m_resolution.precoderCount; ++prg)
    {
        const bool isStatistical =
            m_usesStatistics && state.errorFraction >= 0.5 &&
            (state.errorFraction > 0.99 || PrefersStatisticalBeams(user, prg));
        state.usesEstimate[prg] = isStatistical ? 0 : 1;
    }
}

std::optional<Index>
LayerTable::FindOrthogonalMode(const Layer& layer,
                               Index modeCount,
                               std::span<const Layer> previousLayers)
{
    User& state = m_users[layer.user];
    if (state.projections.cols() < std::ssize(previousLayers))
    {
        state.projections.conservativeResize(CountPaddedModes(layer.user),
                                             2 * std::ssize(previousLayers));
    }
    state.projectedDirections.resize(state.projections.cols());
    thread_local std::vector<float> powers;
    powers.assign(GetModes(layer.user).variances.begin(),
                  GetModes(layer.user).variances.begin() + modeCount);
    Index column = 0;
    for (const Layer& other : previousLayers)
    {
        if (other.group != layer.group)
        {
            continue;
        }
        std::complex<float>* cosines = &state.projections(0, column);
        if (std::exchange(state.projectedDirections[column++], other.direction.data()) !=
            other.direction.data())
        {
            ProjectOnModes(layer.user, other.direction.data(), 1, cosines);
        }
        for (float& power : powers)
        {
            power *= 1 - std::norm(*cosines++);
        }
    }
    return column > 0 ? std::optional(std::ranges::max_element(powers) - powers.begin())
                      : std::nullopt;
}

void
LayerTable::SelectStatisticalBeam(Layer& layer, std::span<const Layer> previousLayers)
{
    // Users with statistical beams and the same covariance are assigned its eigenmodes in
    // descending order.
    Modes& modes = GetModes(layer.user);
    const Index usedModeCount =
        std::max<Index>(layer.index, std::ranges::count_if(previousLayers, [&](const Layer& other) {
                            return other.isStatistical && other.SharesCovariance(layer);
                        }));
    Index modeIndex = usedModeCount > 0 ? usedModeCount % modes.variances.size() : 0;
    if (!layer.csi->receiveGains.empty())
    {
        // A multi-antenna receiver can separate only beams with different directions, so select the
        // eigenmode with the most power orthogonal to the previous beams.
        const Index modeCount = std::min(usedModeCount + MAX_RANK, modes.variances.size());
        modeIndex = FindOrthogonalMode(layer, modeCount, previousLayers).value_or(modeIndex);
    }
    if (modes.vectors.size() == 0)
    {
        modes.vectors = m_design.users[layer.user]
                            .portStatistics->GetModes()
                            .vectors.cast<std::complex<float>>();
    }
    layer.direction = {&modes.vectors(0, modeIndex), static_cast<size_t>(modes.vectors.rows())};
    layer.power = layer.alignedPower = modes.variances[modeIndex];
    layer.errorFraction = layer.rowGain = 1;
}

Layer
LayerTable::GetLayer(uint32_t user,
                     uint32_t layerIndex,
                     uint32_t prg,
                     std::span<const Layer> previousLayers)
{
    Require(user < m_users.size() && m_design.users[user].portStatistics,
            "the UserScheduler selected user ",
            user,
            ", which is not in the cell");
    const User& state = m_users[user];
    if (state.slotNumber != m_slotNumber)
    {
        UpdateUser(user);
    }
    const CellDesign::UserEntry& entry = m_design.users[user];
    const size_t rowIndex = prg * state.rowCount + layerIndex;
    Layer layer;
    layer.user = user;
    layer.index = layerIndex;
    layer.group = entry.groupIndex;
    layer.covarianceIndex = entry.covarianceIndex;
    layer.csi = &state.csi;
    layer.meanPortPower = state.meanPortPower;
    layer.sinr = state.csi.GetSinr(prg / m_resolution.precodersPerSubband);
    layer.isStatistical = state.usesEstimate[prg] == 0 || layerIndex >= state.rowCount ||
                          state.rows[rowIndex].power == 0;
    if (layer.isStatistical)
    {
        SelectStatisticalBeam(layer, previousLayers);
    }
    else
    {
        const Row& row = state.rows[rowIndex];
        const size_t portCount = m_design.precoders[layer.group].cols();
        layer.direction = {state.directions.data() + rowIndex * portCount, portCount};
        layer.power = state.squaredCorrelation * row.power;
        layer.alignedPower = row.alignedPower;
        layer.errorFraction = state.errorFraction;
        layer.rowGain = row.gain;
    }
    layer.impairment =
        layer.errorFraction * layer.meanPortPower +
        static_cast<double>(m_design.precoders.size()) / (layer.rowGain * layer.sinr);
    return layer;
}

} // namespace ns3::fddmimo
