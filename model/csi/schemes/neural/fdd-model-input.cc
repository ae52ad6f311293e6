// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-model-input.h"

#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

/// A tensor as a matrix, with the real parts stacked above the imaginary parts.
using Planes = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The value that represents zero in CsiNet's image.
constexpr Complex ZERO_OFFSET{0.5, 0.5};

/// @return Entry (row, column) of the unitary DFT matrix of order `size`.
Complex
ComputeDftEntry(Index row, Index column, Index size)
{
    const auto pointCount = static_cast<double>(size);
    return std::polar(1 / std::sqrt(pointCount),
                      -2 * PI * static_cast<double>(row * column % size) / pointCount);
}

} // namespace

ModelInput
ParseModelInput(const std::string& settingName, const std::string& name)
{
    const auto index = std::ranges::find(MODEL_INPUT_NAMES, name) - MODEL_INPUT_NAMES.begin();
    Require(index < std::ssize(MODEL_INPUT_NAMES),
            settingName,
            " is '",
            name,
            "', but must be Channel, Eigenvectors or AngleDelay");
    return static_cast<ModelInput>(index);
}

InputFormat::InputFormat(ModelInput input,
                         const ArrayLayout& ports,
                         uint32_t subbandCount,
                         const DelayTaps& taps)
    : m_input(input),
      m_ports(ports),
      m_delayTapCount(taps.tapCount),
      m_firstTap(taps.firstTap)
{
    RequireInRange("the number of delay taps", taps.tapCount, 1, 4096);
    RequireInRange("the first tap", taps.firstTap, 0, taps.tapCount - 1);
    // The two polarisation halves are concatenated horizontally, so that a linear array has one DFT
    // over all its ports.
    const Index rowCount = ports.rowCount;
    const Index horizontalPortCount = Index{ports.polarisationCount} * ports.columnCount;
    m_portsToBeams = ComplexMatrix::NullaryExpr(
        horizontalPortCount * rowCount,
        horizontalPortCount * rowCount,
        [=](Index beam, Index port) {
            return ComputeDftEntry(beam % horizontalPortCount,
                                   port / rowCount,
                                   horizontalPortCount) *
                   ComputeDftEntry(beam / horizontalPortCount, port % rowCount, rowCount);
        });
    m_subbandsToTaps =
        ComplexMatrix::NullaryExpr(subbandCount, subbandCount, [=](Index subband, Index tap) {
            return std::conj(ComputeDftEntry(subband, tap, subbandCount));
        });
}

std::vector<int64_t>
InputFormat::GetShape() const
{
    return {1,
            2,
            m_portsToBeams.cols(),
            m_input == ModelInput::ANGLE_DELAY ? m_delayTapCount : GetSubbands()};
}

Tensor
InputFormat::ToTensor(const ComplexMatrix& channel) const
{
    ComplexMatrix representation;
    if (m_input == ModelInput::CHANNEL)
    {
        representation = channel.normalized() * std::sqrt(channel.size());
    }
    else if (m_input == ModelInput::EIGENVECTORS)
    {
        representation = channel.conjugate();
        for (auto eigenvector : representation.colwise())
        {
            eigenvector = eigenvector.normalized() * std::polar(1.0, -std::arg(eigenvector[0]));
        }
    }
    else
    {
        const Index tapCount = std::min(m_delayTapCount - m_firstTap, GetSubbands());
        representation.setZero(channel.rows(), m_delayTapCount);
        representation.middleCols(m_firstTap, tapCount) = ToAngleDelay(channel).leftCols(tapCount);
        representation =
            representation.array() * (0.5 / (representation.cwiseAbs().maxCoeff() + 1e-300)) +
            ZERO_OFFSET;
    }
    Tensor tensor{GetShape(), std::vector<float>(2 * representation.size())};
    Eigen::Map<Planes>(tensor.values.data(), 2 * representation.rows(), representation.cols())
        << representation.real().cast<float>(),
        representation.imag().cast<float>();
    return tensor;
}

ComplexMatrix
InputFormat::ToChannel(const Tensor& tensor) const
{
    ComplexMatrix representation(tensor.shape.at(2), tensor.shape.at(3));
    const Eigen::Map<const Planes> planes(tensor.values.data(),
                                          2 * representation.rows(),
                                          representation.cols());
    representation.real() = planes.topRows(representation.rows()).cast<double>();
    representation.imag() = planes.bottomRows(representation.rows()).cast<double>();
    if (m_input != ModelInput::ANGLE_DELAY)
    {
        return m_input == ModelInput::CHANNEL ? representation : representation.conjugate();
    }
    const Index tapCount = std::min(m_delayTapCount - m_firstTap, GetSubbands());
    return ComputeProduct(
        ComputeAdjointProduct(m_portsToBeams,
                              representation.middleCols(m_firstTap, tapCount).array() -
                                  ZERO_OFFSET),
        m_subbandsToTaps.leftCols(tapCount).adjoint());
}

ComplexMatrix
InputFormat::ToAngleDelay(const ComplexMatrix& channel) const
{
    return ComputeProduct(ComputeProduct(m_portsToBeams, channel), m_subbandsToTaps);
}

InputFormat
InputFormat::CopyWithInput(ModelInput input, uint32_t firstTap) const
{
    InputFormat formatCopy = *this;
    formatCopy.m_input = input;
    formatCopy.m_firstTap = std::min<Index>(firstTap, m_delayTapCount - 1);
    return formatCopy;
}

ModelInput
InputFormat::GetInput() const
{
    return m_input;
}

const ArrayLayout&
InputFormat::GetPorts() const
{
    return m_ports;
}

Index
InputFormat::GetSubbands() const
{
    return m_subbandsToTaps.rows();
}

} // namespace ns3::fddmimo
