// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_MODEL_INPUT_H
#define FDD_MODEL_INPUT_H

#include "ns3/fdd-geometry.h"
#include "ns3/fdd-matrix.h"
#include "ns3/fdd-tensor.h"

#include <array>
#include <string>

namespace ns3::fddmimo
{

/**
 * The representation of one layer's channel at the input of a learned model. Each is a tensor [1,
 * 2, ports, columns] of real and imaginary parts.
 */
enum class ModelInput : uint8_t
{
    CHANNEL, ///< H of y = H x in each subband, scaled so that the mean of |H|^2 is 1
    /**
     * The unit eigenvector of H^H H in each subband, with a real, non-negative first entry, as in
     * TR 38.843
     */
    EIGENVECTORS,
    /**
     * CsiNet's image of beams x delay taps, scaled to a maximum magnitude of 0.5, with 0.5 added to
     * the real and imaginary parts
     */
    ANGLE_DELAY,
};

/// The name of each ModelInput, in attributes and in a model's metadata.
constexpr std::array<const char*, 3> MODEL_INPUT_NAMES{"Channel", "Eigenvectors", "AngleDelay"};

constexpr uint32_t CSINET_DELAY_TAP_COUNT = 32; ///< Number of delay taps of CsiNet's image.

/// The delay axis of an angle-delay image. The tap spacing is 1 / bandwidth.
struct DelayTaps
{
    uint32_t tapCount{CSINET_DELAY_TAP_COUNT}; ///< Total number of taps
    /// Tap of the first path; at most one tap per subband is filled from there
    uint32_t firstTap{0};
};

/**
 * @return The ModelInput called `name`. An unknown name throws InvalidSetting, whose message names
 *     `settingName`.
 */
ModelInput ParseModelInput(const std::string& settingName, const std::string& name);

/// Converts between a channel H^T (ports x subbands) and a model's input or output tensor.
class InputFormat
{
  public:
    /**
     * @param input The channel representation.
     * @param ports The layout of the antenna ports.
     * @param subbandCount The number of subbands K.
     * @param taps The delay axis, for ModelInput::ANGLE_DELAY.
     */
    InputFormat(ModelInput input,
                const ArrayLayout& ports,
                uint32_t subbandCount,
                const DelayTaps& taps = {});

    /// @return The shape of the tensors.
    std::vector<int64_t> GetShape() const;

    /// @return The encoder input for `channel`, which may have any scale.
    Tensor ToTensor(const ComplexMatrix& channel) const;

    /**
     * @return The channel that the decoder output `tensor` represents. Its shape must be
     *     GetShape().
     */
    ComplexMatrix ToChannel(const Tensor& tensor) const;

    /// @return The unitary DFT of a channel over ports and sub-bands: beams x K taps.
    ComplexMatrix ToAngleDelay(const ComplexMatrix& channel) const;

    /// @return A copy of this format with representation `input` and first tap `firstTap`.
    InputFormat CopyWithInput(ModelInput input, uint32_t firstTap) const;

    /// @return The channel representation.
    ModelInput GetInput() const;

    /// @return The layout of the antenna ports.
    const ArrayLayout& GetPorts() const;

    /// @return The number of subbands.
    Index GetSubbands() const;

  private:
    ModelInput m_input;             ///< Channel representation
    ArrayLayout m_ports;            ///< Layout of the antenna ports
    Index m_delayTapCount;          ///< Number of delay taps of an angle-delay image
    Index m_firstTap;               ///< Tap index of the first path
    ComplexMatrix m_portsToBeams;   ///< DFT matrix, beams x ports
    ComplexMatrix m_subbandsToTaps; ///< Inverse DFT matrix, subbands x taps
};

} // namespace ns3::fddmimo

#endif // FDD_MODEL_INPUT_H
