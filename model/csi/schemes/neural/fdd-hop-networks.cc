// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-hop-networks.h"

#include "ns3/fdd-units.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

constexpr const char* PURPOSE = "feedback";
constexpr size_t MAX_KNOT_COUNT = 64;

/// Pilot SNR above which the pilots are effectively noiseless for a network.
constexpr double NOISELESS_PILOT_SNR_DB = 20;

HopNetworks
ReadHop(const WeightFile& file, const std::string& keyPrefix)
{
    const auto readInteger = [&](const std::string& key, double minValue, double maxValue) {
        const double value = file.GetMetadataNumbers(keyPrefix + key, 1)[0];
        file.RequireValid(value >= minValue && value <= maxValue && value == std::floor(value),
                          keyPrefix,
                          key,
                          " is ",
                          value,
                          ", but must be an integer from ",
                          minValue,
                          " to ",
                          maxValue);
        return static_cast<uint32_t>(value);
    };
    const HopShape shape{readInteger("ports", 1, MAX_ANTENNAS),
                         readInteger("receive_antennas", 1, MAX_ANTENNAS),
                         readInteger("pilots", 1, MAX_ANTENNAS),
                         readInteger("bits", 1, 64)};
    const bool isChained = readInteger("chained", 0, 1) == 1;
    const uint32_t knotCount = readInteger("knots", 0, MAX_KNOT_COUNT);
    const PilotFeatures features{knotCount > 0
                                     ? file.GetMetadataNumbers(keyPrefix + "knots_db", knotCount)
                                     : std::vector<double>()};
    file.RequireValid(std::ranges::adjacent_find(features.knotsDb, std::greater_equal()) ==
                          features.knotsDb.end(),
                      keyPrefix,
                      "knots_db must be strictly increasing");
    const std::vector<double> covarianceValues =
        file.GetMetadataNumbers(keyPrefix + "covariance",
                                2 * size_t{shape.portCount} * shape.portCount);
    const std::vector<double> snrDb = file.GetMetadataNumbers(keyPrefix + "snr_db", 2);
    return {
        shape,
        features,
        isChained,
        file.GetNetwork(keyPrefix + "encoder",
                        features.GetFeatureCount(shape) + (isChained ? shape.bits : 0),
                        shape.bits),
        file.GetNetwork(keyPrefix + "decoder", shape.bits, 2 * Index{shape.portCount}),
        Eigen::Map<const ComplexMatrix>(reinterpret_cast<const Complex*>(covarianceValues.data()),
                                        shape.portCount,
                                        shape.portCount),
        {snrDb[0], snrDb[1]}};
}

} // namespace

HopShape
HopShape::Of(const FeedbackContext& context, uint32_t bits)
{
    const auto portCount = static_cast<uint32_t>(context.statistics->GetPorts());
    return {portCount,
            context.receiveAntennas,
            context.pilots.size() > 0 ? static_cast<uint32_t>(context.pilots.cols()) : portCount,
            bits};
}

std::ostream&
operator<<(std::ostream& stream, const HopShape& shape)
{
    return stream << shape.portCount << " transmit antennas, " << shape.rxAntennaCount
                  << " receive antennas, " << shape.pilotCount << " pilots and " << shape.bits
                  << " bits";
}

Index
PilotFeatures::GetFeatureCount(const HopShape& shape) const
{
    const Index pilotCount = shape.pilotCount;
    return knotsDb.empty() ? 2 * pilotCount * shape.rxAntennaCount
                           : std::ssize(knotsDb) * (pilotCount * pilotCount + 1);
}

void
PilotFeatures::ComputeFeatures(const ComplexMatrix& pilots,
                               double noiseVariance,
                               Eigen::Ref<FloatVector> features) const
{
    if (knotsDb.empty())
    {
        features.head(2 * pilots.size()) << pilots.reshaped().real().cast<float>(),
            pilots.reshaped().imag().cast<float>();
        return;
    }
    const double snrDb = std::clamp(-ToDb(noiseVariance), knotsDb.front(), knotsDb.back());
    const Index upperKnotIndex = std::ranges::lower_bound(knotsDb, snrDb) - knotsDb.begin();
    const Index pilotCount = pilots.cols();
    const Index blockSize = pilotCount * pilotCount + 1;
    features.head(blockSize * std::ssize(knotsDb)).setZero();

    // Real parts lie on and below the diagonal, and imaginary parts above it.
    auto block = features.segment(upperKnotIndex * blockSize, blockSize);
    const double scale = 1 / (static_cast<double>(pilots.rows()) * (1 + noiseVariance));
    for (Index u = 0; u < pilotCount; ++u)
    {
        for (Index v = u; v < pilotCount; ++v)
        {
            const Complex product = scale * pilots.col(u).dot(pilots.col(v));
            block[v * pilotCount + u] = static_cast<float>(product.imag());
            block[u * pilotCount + v] = static_cast<float>(product.real());
        }
    }
    block[blockSize - 1] = 1;
    if (upperKnotIndex > 0)
    {
        const auto upperWeight =
            static_cast<float>((snrDb - knotsDb[upperKnotIndex - 1]) /
                               (knotsDb[upperKnotIndex] - knotsDb[upperKnotIndex - 1]));
        features.segment((upperKnotIndex - 1) * blockSize, blockSize) = (1 - upperWeight) * block;
        block *= upperWeight;
    }
}

std::string
HopNetworks::FindMismatch(const FeedbackContext& context) const
{
    const double relativeDistance =
        (ComputeOuterProduct(context.statistics->GetModes().ComputeFactor()) - covariance).norm() /
        covariance.norm();
    if (!(relativeDistance < 1e-3))
    {
        return Concatenate("the channel's covariance differs from the training covariance by ",
                           std::lround(100 * relativeDistance),
                           "%");
    }
    const double pilotSnrDb = -ToDb(context.noiseVariance);
    if (pilotSnrDb < snrDb[0] - 1e-6 ||
        (pilotSnrDb > snrDb[1] + 1e-6 && snrDb[1] < NOISELESS_PILOT_SNR_DB))
    {
        return Concatenate("the pilots' SNR is ",
                           pilotSnrDb,
                           " dB, but the training range is ",
                           snrDb[0],
                           " to ",
                           snrDb[1],
                           " dB");
    }
    return "";
}

WeightFile
ToWeightFile(std::span<const HopNetworks> hops, const std::string& command)
{
    WeightFile file(PURPOSE, command);
    file.SetMetadata("hops", std::to_string(hops.size()));
    for (size_t hopIndex = 0; hopIndex < hops.size(); ++hopIndex)
    {
        const HopNetworks& hop = hops[hopIndex];
        const std::string keyPrefix = Concatenate("hop", hopIndex, ".");
        const std::map<std::string, size_t> counts{{"ports", hop.shape.portCount},
                                                   {"receive_antennas", hop.shape.rxAntennaCount},
                                                   {"pilots", hop.shape.pilotCount},
                                                   {"bits", hop.shape.bits},
                                                   {"chained", hop.isChained},
                                                   {"knots", hop.features.knotsDb.size()}};
        for (const auto& [key, value] : counts)
        {
            file.SetMetadata(keyPrefix + key, std::to_string(value));
        }
        const auto* covarianceValues = reinterpret_cast<const double*>(hop.covariance.data());
        file.SetMetadataNumbers(keyPrefix + "covariance",
                                {covarianceValues, covarianceValues + 2 * hop.covariance.size()});
        file.SetMetadataNumbers(keyPrefix + "knots_db", hop.features.knotsDb);
        file.SetMetadataNumbers(keyPrefix + "snr_db", {hop.snrDb.begin(), hop.snrDb.end()});
        file.AddNetwork(keyPrefix + "encoder", hop.encoder);
        file.AddNetwork(keyPrefix + "decoder", hop.decoder);
    }
    return file;
}

std::vector<HopNetworks>
ReadHops(const WeightFile& file)
{
    file.RequireMetadata("purpose", PURPOSE);
    const double hopCount = file.GetMetadataNumbers("hops", 1)[0];
    file.RequireValid(hopCount >= 1 && hopCount <= 64,
                      "hops is ",
                      hopCount,
                      ", but must be from 1 to 64");
    std::vector<HopNetworks> hops;
    for (int hopIndex = 0; hopIndex < hopCount; ++hopIndex)
    {
        hops.push_back(ReadHop(file, Concatenate("hop", hopIndex, ".")));
    }
    return hops;
}

const HopNetworks&
FindHop(const std::vector<HopNetworks>& hops,
        const HopShape& shape,
        bool hasDownstream,
        const WeightFile& file)
{
    const HopNetworks* matchingHop = nullptr;
    std::string availableShapes;
    for (const HopNetworks& hop : hops)
    {
        if (hop.shape == shape && (hop.isChained ? hasDownstream : !matchingHop))
        {
            matchingHop = &hop;
        }
        availableShapes += Concatenate(availableShapes.empty() ? "" : "; ",
                                       hop.shape,
                                       hop.isChained ? ", chained" : "");
    }
    file.RequireValid(matchingHop != nullptr,
                      "it has networks for ",
                      availableShapes,
                      ", but the link has ",
                      shape);
    return *matchingHop;
}

double
ConvertToBeam(const Eigen::Ref<const FloatVector>& output, ComplexVector& beam)
{
    const Index portCount = output.size() / 2;
    beam.resize(portCount);
    beam.real() = output.head(portCount).cast<double>();
    beam.imag() = output.tail(portCount).cast<double>();
    const double norm = beam.norm() + 1e-30;
    beam *= 1 / norm;
    return norm;
}

} // namespace ns3::fddmimo
