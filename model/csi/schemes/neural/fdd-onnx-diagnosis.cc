// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-onnx-diagnosis.h"

#include "ns3/fdd-require.h"

#include <algorithm>
#include <functional>
#include <iomanip>
#include <map>
#include <utility>

namespace ns3::fddmimo
{

namespace
{

/// A function that maps a channel to the model's estimate of it.
using Reconstruction = std::function<ComplexMatrix(const ComplexMatrix&)>;

/// @return The mean squared cosine similarity of the columns.
double
ComputeSgcs(const ComplexMatrix& estimate, const ComplexMatrix& channel)
{
    double sum = 0;
    for (Index k = 0; k < channel.cols(); ++k)
    {
        sum += std::norm(estimate.col(k).normalized().dot(channel.col(k).normalized()));
    }
    return sum / static_cast<double>(channel.cols());
}

/**
 * @return The fraction of the channel's power in the strongest angle-delay coefficients that fit in
 *     the codec's bits.
 */
double
ComputeBaselineSgcs(const OnnxCodec& codec, const ComplexMatrix& channel)
{
    RealVector powers = codec.format->ToAngleDelay(channel).cwiseAbs2().reshaped();
    std::sort(powers.begin(), powers.end(), std::greater());
    const auto coefficientCount =
        static_cast<Index>(codec.GetBitCount() / (CountIndexBits(powers.size()) + 7));
    return powers.head(std::min(coefficientCount, powers.size())).sum() / (powers.sum() + 1e-300);
}

/**
 * @return The codec's estimate of `channel`, bypassing the quantiser, which may also be
 *     misconfigured.
 */
ComplexMatrix
ReconstructUnquantised(const OnnxCodec& codec, const ComplexMatrix& channel)
{
    Tensor latent = codec.RunEncoder(channel)[0];
    std::ranges::fill(std::span(latent.values).subspan(codec.GetSentEntryCount()), 0);
    return codec.format->ToChannel(codec.RunDecoder(latent)[0]);
}

/// @return A reconstruction with the ports permuted to the order of `axes`, slowest axis first.
Reconstruction
MakePortPermutedReconstruction(const OnnxCodec& codec, std::string_view axes)
{
    const auto [columns, rows, halves, cut] = codec.format->GetPorts();
    const std::map<char, std::array<uint32_t, 2>> sizeAndStride{{'p', {halves, columns * rows}},
                                                                {'c', {columns, rows}},
                                                                {'r', {rows, 1}}};
    std::vector<Index> portOrder{0};
    for (const char axis : axes)
    {
        const auto [size, stride] = sizeAndStride.at(axis);
        for (const Index baseIndex : std::exchange(portOrder, {}))
        {
            for (Index step = 0; step < size; ++step)
            {
                portOrder.push_back(baseIndex + step * stride);
            }
        }
    }
    return [&codec, portOrder](const ComplexMatrix& channel) {
        ComplexMatrix estimate(channel.rows(), channel.cols());
        estimate(portOrder, Eigen::indexing::all) =
            ReconstructUnquantised(codec, channel(portOrder, Eigen::indexing::all));
        return estimate;
    };
}

/**
 * @return Reconstructions that each correct one possible error, with its description; the simplest
 *     is first.
 */
std::vector<std::pair<std::string, Reconstruction>>
ListTrials(const OnnxCodec& codec, const std::vector<ComplexMatrix>& channels)
{
    std::vector<float> entries;
    for (const ComplexMatrix& channel : channels)
    {
        entries.append_range(codec.RunEncoder(channel)[0].values);
    }
    const auto [minEntry, maxEntry] = std::ranges::minmax(entries);
    std::vector<std::pair<std::string, Reconstruction>> trials;
    trials.emplace_back(
        Concatenate(std::setprecision(2),
                    "OnnxFeedback::LatentMin, LatentMax or BitsPerEntry do not match its latent, "
                    "which ranges from ",
                    minEntry,
                    " to ",
                    maxEntry,
                    ":"),
        [&codec](const ComplexMatrix& channel) { return ReconstructUnquantised(codec, channel); });
    const auto addInputTrial = [&](ModelInput input, uint32_t firstTap) {
        OnnxCodec trialCodec = codec;
        trialCodec.format =
            std::make_shared<InputFormat>(codec.format->CopyWithInput(input, firstTap));
        trials.emplace_back(Concatenate("it expects a different input: with OnnxFeedback::Input=",
                                        MODEL_INPUT_NAMES.at(static_cast<size_t>(input)),
                                        firstTap > 0 ? Concatenate(" and FirstTap=", firstTap) : "",
                                        ","),
                            [trialCodec](const ComplexMatrix& channel) {
                                return ReconstructUnquantised(trialCodec, channel);
                            });
    };
    addInputTrial(ModelInput::CHANNEL, 0);
    addInputTrial(ModelInput::EIGENVECTORS, 0);
    for (const uint32_t firstTap : {0, 4, 8})
    {
        addInputTrial(ModelInput::ANGLE_DELAY, firstTap);
    }
    trials.emplace_back("it was trained on the conjugate of its input: with a conjugated input,",
                        [&codec](const ComplexMatrix& channel) {
                            return ComplexMatrix(
                                ReconstructUnquantised(codec, channel.conjugate()).conjugate());
                        });
    trials.emplace_back("its decoder outputs the conjugate of its input: with a conjugated output,",
                        [&codec](const ComplexMatrix& channel) {
                            return ComplexMatrix(
                                ReconstructUnquantised(codec, channel).conjugate());
                        });
    trials.emplace_back("its ports are in another order: by polarisation, then row, then column,",
                        MakePortPermutedReconstruction(codec, "prc"));
    trials.emplace_back("its ports are in another order: by column, then row, then polarisation,",
                        MakePortPermutedReconstruction(codec, "crp"));
    trials.emplace_back("its ports are in another order: by row, then column, then polarisation,",
                        MakePortPermutedReconstruction(codec, "rcp"));
    return trials;
}

} // namespace

std::optional<std::string>
OnnxDiagnosis::AddChannel(const OnnxCodec& codec, const ComplexMatrix& channel)
{
    if (m_channels.size() == CHANNEL_COUNT)
    {
        return {};
    }
    m_channels.push_back(channel);
    m_sgcsSum += ComputeSgcs(codec.Decode(codec.Encode(channel)), channel);
    m_baselineSgcsSum += ComputeBaselineSgcs(codec, channel);
    if (m_channels.size() < CHANNEL_COUNT || m_sgcsSum >= 0.6 * m_baselineSgcsSum)
    {
        return {};
    }
    // The state was also computed from the incorrect inputs, so the trials start from a zero state.
    OnnxCodec zeroStateCodec = codec;
    for (std::vector<Tensor>* state :
         {&zeroStateCodec.state.encoder, &zeroStateCodec.state.decoder})
    {
        std::ranges::for_each(*state, [](Tensor& tensor) { std::ranges::fill(tensor.values, 0); });
    }
    const double sgcs = m_sgcsSum / CHANNEL_COUNT;
    const double baselineSgcs = m_baselineSgcsSum / CHANNEL_COUNT;
    return Concatenate(std::fixed,
                       std::setprecision(2),
                       "has an SGCS of ",
                       sgcs,
                       " on its first ",
                       CHANNEL_COUNT,
                       " channels, where ",
                       codec.GetBitCount(),
                       " bits of DFT coefficients give about ",
                       baselineSgcs,
                       ". Most likely ",
                       FindCause(zeroStateCodec, sgcs, baselineSgcs));
}

std::string
OnnxDiagnosis::FindCause(const OnnxCodec& codec, double sgcs, double baselineSgcs) const
{
    // A cause must close a substantial fraction of the SGCS gap, and exceed every simpler cause by
    // MARGIN.
    constexpr double MARGIN = 0.08;
    double bestSgcs = std::lerp(sgcs, baselineSgcs, 0.2);
    std::string cause =
        "it was trained on other channels, or on another array or scaling: no other input, order "
        "of ports or quantiser helps. Train it on the output of fdd-mimo-export-channels";
    for (const auto& [description, reconstruct] : ListTrials(codec, m_channels))
    {
        try
        {
            double meanSgcs = 0;
            for (const ComplexMatrix& channel : m_channels)
            {
                meanSgcs += ComputeSgcs(reconstruct(channel), channel) / CHANNEL_COUNT;
            }
            if (meanSgcs > bestSgcs + MARGIN)
            {
                bestSgcs = meanSgcs;
                cause = Concatenate(std::fixed,
                                    std::setprecision(2),
                                    description,
                                    " its unquantised SGCS is ",
                                    meanSgcs);
            }
        }
        catch (const InvalidSetting&)
        {
            continue; // The model rejects this input, so it is not the expected one.
        }
    }
    return cause;
}

} // namespace ns3::fddmimo
