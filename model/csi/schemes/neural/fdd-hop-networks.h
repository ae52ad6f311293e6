// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_HOP_NETWORKS_H
#define FDD_HOP_NETWORKS_H

#include "ns3/fdd-feedback-scheme.h"
#include "ns3/fdd-weight-file.h"

#include <array>

namespace ns3::fddmimo
{

/// The dimensions of the hop for which its networks are trained.
struct HopShape
{
    uint32_t portCount{0};      ///< Number of transmit antennas
    uint32_t rxAntennaCount{0}; ///< Number of receive antennas (rows of the pilot matrix)
    uint32_t pilotCount{0};     ///< Number of pilot symbols (columns of the pilot matrix)
    uint32_t bits{0};           ///< Number of feedback bits B

    /// @return The shape of `context` with `bits` feedback bits.
    static HopShape Of(const FeedbackContext& context, uint32_t bits);

    /// @return Whether all fields are equal.
    bool operator==(const HopShape&) const = default;
};

/// Write a description of `shape` to `stream`.
std::ostream& operator<<(std::ostream& stream, const HopShape& shape);

/// The mapping from the received pilots Y to the encoder input.
struct PilotFeatures
{
    /**
     * Pilot SNRs of the interpolation knots, in dB.
     *
     * If it is empty, the input is Y itself: real parts, then imaginary parts (eq. 6 of the paper).
     * Otherwise the input consists of the real parameters of Y^H Y / (receive antennas (1 +
     * noise)), a sufficient statistic for the optimal beam, followed by a constant 1. This block is
     * repeated for each knot, and multiplied by the knot's linear interpolation weight.
     */
    std::vector<double> knotsDb;

    /// @return The number of encoder inputs for `shape`.
    Index GetFeatureCount(const HopShape& shape) const;

    /// Write the first GetFeatureCount() entries of `features`.
    void ComputeFeatures(const ComplexMatrix& pilots,
                         double noiseVariance,
                         Eigen::Ref<FloatVector> features) const;
};

/**
 * The two networks of one hop. The encoder runs at the receiver and the decoder at the transmitter.
 */
struct HopNetworks
{
    HopShape shape;         ///< Dimensions of the hop
    PilotFeatures features; ///< Definition of the encoder input
    bool isChained;         ///< Whether the downstream hop's bits are appended to the input, as +-1
    Network encoder;        ///< Encoder network, which outputs B values of +-1
    /// Decoder network, which outputs a beam: real parts, then imaginary parts
    Network decoder;
    ComplexMatrix covariance;    ///< Channel covariance used in training
    std::array<double, 2> snrDb; ///< Minimum and maximum pilot SNR used in training, in dB

    /**
     * @return A description of how `context`, which must match `shape`, differs from the training
     *     conditions; an empty string if it does not.
     */
    std::string FindMismatch(const FeedbackContext& context) const;
};

/// @return A weight file that contains the networks of `hops`.
WeightFile ToWeightFile(std::span<const HopNetworks> hops, const std::string& command);

/// @return The networks of all hops in `file`.
std::vector<HopNetworks> ReadHops(const WeightFile& file);

/**
 * @return The networks for `shape`: chained ones if `hasDownstream` is set and `hops` has them,
 *     otherwise unchained ones.
 * @throws InvalidSetting If no networks match.
 */
const HopNetworks& FindHop(const std::vector<HopNetworks>& hops,
                           const HopShape& shape,
                           bool hasDownstream,
                           const WeightFile& file);

/// Set `beam` to the unit vector of a decoder's output. @return The output's norm.
double ConvertToBeam(const Eigen::Ref<const FloatVector>& output, ComplexVector& beam);

} // namespace ns3::fddmimo

#endif // FDD_HOP_NETWORKS_H
